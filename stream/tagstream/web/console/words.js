// What a selection snaps to: runs of letters or of digits, and any other visible character on its own.

const graphemes = new Intl.Segmenter();
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const kindOf = (character) =>
  UNSPACED.test(character) ? null : /^\p{L}/u.test(character) ? "letter" : /^\p{N}/u.test(character) ? "digit" : null;

export function wordsOf(text) {
  const words = [];
  let before = null;
  for (const { segment, index } of graphemes.segment(text)) {
    const [kind, end] = [kindOf(segment), index + segment.length];
    if (kind && kind === before) words.at(-1).end = end;
    else if (segment.trim()) words.push({ start: index, end });
    before = kind;
  }
  return words;
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;
