// Tagged documents to look at: their fields, and the reasons for the one that is chosen.
import { fill, h } from "./dom.js";
import { highlighted } from "./highlight.js";
import { toUnits } from "./offsets.js";
import { reasonsFor } from "./reasons.js";
import { empty } from "./widgets.js";

/** `onchoose` hears of the document's number and the span. `choose` does what a click on a span does. */
export function fieldsOf(results, labels, onchoose) {
  const why = h("", { "aria-live": "polite" });
  const shown = results.map((result) =>
    ({ result, spans: toUnits(result.text, result.spans), element: h(".document", { dir: "auto" }) }));
  let chosen = null;

  async function choose(document, n) {
    const [{ result, element }, before] = [shown[document], chosen];
    const own = (chosen = { document, n });
    for (const each of new Set([before?.document ?? document, document])) render(each);
    element.querySelector(".selected").scrollIntoView({ block: "nearest" });
    onchoose(document, result.spans[n]);
    const reasons = await reasonsFor(result, result.spans[n], labels);
    if (chosen === own) fill(why, reasons);
  }

  function render(document) {
    const { result, spans, element } = shown[document];
    fill(element, highlighted(result.text, spans, labels, chosen?.document === document ? spans[chosen.n] : null, (span, n) => ({
      role: "button", tabindex: 0, "data-key": span.start, onclick: () => choose(document, n),
      onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose(document, n)),
    })));
  }

  shown.forEach((_, document) => render(document));
  fill(why, results.some((result) => result.spans.length)
    ? empty("Click a field", "See the features that spoke for it and against it.")
    : empty("No fields found", "Check the task, or label this document with Correct this."));
  return { element: h(".documents", { tabindex: 0 }, shown.map((each) => each.element)), why, choose };
}
