// Each label's colour and key follow from the task's list, so they are the same in every document.

const GOLDEN_ANGLE = 137.5;
const KEYS = "abcdefghijklmnopqrstuvwxyz1234567890";

export const hueOf = (labels, label) => (255 + GOLDEN_ANGLE * labels.indexOf(label)) % 360;

/** Label to key: its initial if that is free, or else another of its letters, or else any key left. */
export function keysOf(labels) {
  const [keys, free] = [new Map(), new Set(KEYS)];
  for (const wishes of [(label) => label.slice(0, 1), (label) => label, () => KEYS]) {
    for (const label of labels.filter((each) => !keys.has(each))) {
      const key = [...wishes(label.toLowerCase())].find((each) => free.has(each));
      if (free.delete(key)) keys.set(label, key);
    }
  }
  return keys;
}
