// A text with its spans marked. Labels are drawn by CSS, so the text nodes add up to exactly the document.
import { h } from "./dom.js";
import { hueOf } from "./labels.js";
import { percent } from "./wording.js";

export const DOUBTFUL = 0.8;
const LONG = 400;

/** `selection` is a range or one of the spans. `attributesOf` gives more attributes for a span's element. */
export function highlighted(text, spans, labels, selection, attributesOf = () => ({})) {
  const range = selection?.label ? null : selection;
  const plain = (start, end) => {
    const [from, to] = range ? [Math.max(start, range.start), Math.min(end, range.end)] : [];
    if (!(from < to)) return text.slice(start, end);
    return [text.slice(start, from), h("span.selected", text.slice(from, to)), text.slice(to, end)];
  };
  const mark = (span, n) => h(span === selection ? "mark.selected" : "mark", {
    "--hue": hueOf(labels, span.label),
    "data-label": span.label,
    "data-confidence": span.confidence == null ? "" : ` ${percent(span.confidence)}`,
    "data-doubtful": span.confidence < DOUBTFUL,
    "data-long": span.end - span.start > LONG,
    ...attributesOf(span, n),
  }, plain(span.start, span.end));
  return [
    spans.map((span, n) => [plain(spans[n - 1]?.end ?? 0, span.start), mark(span, n)]),
    plain(spans.at(-1)?.end ?? 0, text.length),
  ];
}

/** The browser's selection, as offsets into the text that `container` shows. */
export function selectedIn(container) {
  if (!getSelection().rangeCount) return null;
  const chosen = getSelection().getRangeAt(0);
  const offset = (node, within) => {
    const before = new Range();
    before.selectNodeContents(container);
    const side = before.comparePoint(node, within);
    if (side === 0) before.setEnd(node, within);
    return side < 0 ? 0 : before.toString().length;
  };
  return { start: offset(chosen.startContainer, chosen.startOffset), end: offset(chosen.endContainer, chosen.endOffset) };
}
