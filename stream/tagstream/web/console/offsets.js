// The API counts code points; JavaScript and the DOM count UTF-16 units. Spans are converted here alone.

/** Where each code point begins, and where the last one ends. */
function boundaries(text) {
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return units;
}

export function toUnits(text, spans) {
  const units = boundaries(text);
  return spans.map((span) => ({ ...span, start: units[span.start], end: units[span.end] }));
}

export function toCodePoints(text, spans) {
  if (!/[\ud800-\udfff]/.test(text)) return spans.map(({ start, end, label }) => ({ start, end, label }));
  const points = new Map(boundaries(text).map((unit, point) => [unit, point]));
  return spans.map(({ start, end, label }) => ({ start: points.get(start), end: points.get(end), label }));
}

/** Moves a range between a stage's text and the whole text, which may have more white space. */
function across({ anchors }, from, { start, end }) {
  const moved = (offset) => {
    const anchor = anchors.findLast((each) => each[from] <= offset) ?? anchors[0];
    return Math.max(0, anchor[1 - from] + offset - anchor[from]);
  };
  return { start: moved(start), end: moved(end) };
}

export const toWhole = (part, range) => across(part, 0, range);

export const fromWhole = (part, range) => across(part, 1, range);
