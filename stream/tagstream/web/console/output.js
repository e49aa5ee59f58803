// The output of what is on the screen, in a format of the person's choice.
import { fill, h } from "./dom.js";
import { button, card, choice } from "./widgets.js";

const COLOURED_LENGTH = 50_000;
const NAMES = {
  jsonl: "JSON Lines",
  "jats-element": "JATS element",
  "tei-inline": "TEI inline",
  csl: "CSL-JSON",
  parquet: "Parquet",
  bibtex: "BibTeX",
  jsonld: "JSON-LD",
};
let preferred = "xml";

export const formatName = (format) => NAMES[format] ?? format.toUpperCase();

/** `chosen` is called when `format` has changed. Only what `show` was last given, if current, can be copied. */
export function outputCard(offered, chosen) {
  const formats = offered.filter((each) => each !== "parquet");
  const [picker, trouble] = [h(".formats"), h("")];
  const output = h("pre.output", { tabindex: 0, role: "region", "aria-label": "Output" });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(output.textContent);
    copy.textContent = "Copied";
  }, { kind: "quiet", hidden: !navigator.clipboard, disabled: true });

  function choose(format) {
    self.format = format;
    fill(picker, choice("Format", formats, format, (each) => (choose((preferred = each)), chosen()), formatName));
  }

  const self = {
    element: card("Output", copy, picker, trouble, output),
    outdate() {
      [copy.disabled, copy.textContent, output.ariaBusy] = [true, "Copy", "true"];
    },
    show(written, error) {
      [copy.disabled, output.hidden, output.ariaBusy] = [Boolean(error), Boolean(error), "false"];
      fill(trouble, error && h("p.notice.bad.inset", `There is no output. ${error}`));
      const text = error ? "" : written.trimEnd();
      if (text === output.textContent) return;
      const parts = text.length > COLOURED_LENGTH ? [text] : text.split(text.startsWith("<") ? /(<[^>]*>)/ : /("[\w@-]+"(?=:))/);
      fill(output, parts.map((part, n) => (n % 2 ? h("span.syntax", part) : part)));
    },
  };
  choose(formats.includes(preferred) ? preferred : formats[0]);
  return self;
}
