// Shows a person's name on one line, and a string's affiliations without a heading.
export function simplified(value) {
  if (value.family || value.literal) return [value.family ?? value.literal, value.given, value.suffix].filter(Boolean).join(", ");
  return value.affiliations;
}
