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
  const points = new Map(boundaries(text).map((unit, point) => [unit, point]));
  return spans.map(({ start, end, label }) => ({ start: points.get(start), end: points.get(end), label }));
}
