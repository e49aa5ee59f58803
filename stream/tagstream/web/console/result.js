// One tagged document: its fields, the reasons for one of them, its values, and its output.
import { request } from "./api.js";
import { fill, h } from "./dom.js";
import { highlighted } from "./highlight.js";
import { toUnits } from "./offsets.js";
import { reasonsFor } from "./reasons.js";
import { valuesOf } from "./values.js";
import { button, card, choice, empty } from "./widgets.js";

const FORMAT_NAMES = {
  jsonl: "JSON Lines",
  "jats-element": "JATS element",
  "tei-inline": "TEI inline",
  csl: "CSL-JSON",
  bibtex: "BibTeX",
  jsonld: "JSON-LD",
};
let preferred = "xml";

export function resultOf(result, { labels, formats }, correct) {
  const spans = toUnits(result.text, result.spans);
  const [text, why] = [h(".document", { dir: "auto" }), h("", { "aria-live": "polite" })];
  let chosen = null;

  async function explain(span) {
    chosen = span;
    render();
    const reasons = await reasonsFor(result, result.spans[spans.indexOf(span)], labels);
    if (chosen === span) fill(why, reasons);
  }

  const render = () => fill(text, highlighted(result.text, spans, labels, chosen, (span) => ({
    role: "button", tabindex: 0, "data-key": span.start, onclick: () => explain(span),
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), explain(span)),
  })));

  render();
  fill(why, spans.length
    ? empty("Click a field", "See the features that spoke for it and against it.")
    : empty("No fields found", "Check the task, or label this document with Correct this."));
  const about = h("span.hint", `${spans.length} found by model `, h("code", result.model));
  return h(".columns",
    h(".stack", card("Fields", [about, button("Correct this", correct)], text), outputOf(result, formats.filter((each) => each !== "parquet")), valuesOf(result)),
    h("aside.beside", card("Why", null, why)));
}

function outputOf({ task, text }, formats) {
  const [picker, output] = [h(""), h("pre.output", { tabindex: 0, "aria-label": "Output" })];
  let latest;

  async function show(format) {
    latest = format;
    const choose = (each) => show((preferred = each));
    fill(picker, choice("Format", formats, format, choose, (each) => FORMAT_NAMES[each] ?? each.toUpperCase()));
    const written = await request(`tag?format=${format}`, { task, text }).catch((error) => error.message);
    if (format !== latest) return;
    const parts = written.trimEnd().split(written.startsWith("<") ? /(<[^>]*>)/ : /("[\w@-]+"(?=:))/);
    fill(output, parts.map((part, n) => (n % 2 ? h("span.syntax", part) : part)));
    copy.textContent = "Copy";
  }

  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(output.textContent);
    copy.textContent = "Copied";
  }, { kind: "quiet", hidden: !navigator.clipboard });
  show(formats.includes(preferred) ? preferred : formats[0]);
  return card("Output", [picker, copy], output);
}
