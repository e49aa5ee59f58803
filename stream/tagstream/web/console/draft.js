// A document under correction: its spans, the selection, and the edits so far. It knows nothing of the page.
import { toCodePoints, toUnits } from "./offsets.js";
import { overlap, wordsOf } from "./words.js";

export class Draft {
  #history = [];
  #movingEdge = "end";

  constructor(item) {
    this.item = item;
    this.spans = toUnits(item.text, item.spans);
    this.words = wordsOf(item.text);
    /** A range of text, or one of `spans`. The least confident span is the likeliest to need work. */
    this.selection = this.spans.toSorted((a, b) => a.confidence - b.confidence)[0] ?? this.words[0];
  }

  get feedback() {
    const { id, task, text, items, text_layout } = this.item;
    return { id, task, text, items, text_layout, spans: toCodePoints(text, this.spans) };
  }

  get isEdited() {
    return this.#history.length > 0;
  }

  /** Selects the words that a range touches; for a mere caret, the span or word there. */
  select({ start, end }) {
    const at = ({ start: from, end: to }) => from <= start && start <= to;
    const found = start === end ? (this.spans.find(at) ?? this.words.findLast(at)) : this.#snapped({ start, end });
    this.selection = found ?? this.selection;
  }

  nextWord(step) {
    const { start, end, label } = this.selection;
    // From a span, the first step goes into it, so that a part of it is easy to reach.
    const [after, before] = label ? [start, end] : [end, start];
    this.#go(step > 0 ? this.words.find((word) => word.end > after) : this.words.findLast((word) => word.start < before));
  }

  nextSpan(step) {
    const { start, label } = this.selection;
    const others = this.spans.filter((span) => span !== this.selection);
    this.#go(step > 0
      ? (others.find((span) => span.end > start) ?? this.spans[0])
      : (others.findLast((span) => span.start < start + !label) ?? this.spans.at(-1)));
  }

  nextLine(step) {
    const { text } = this.item;
    const opening = this.words.filter((word, n) => !n || /[\n\r]/.test(text.slice(this.words[n - 1].end, word.start)));
    const { start } = this.selection;
    this.#go(step > 0 ? opening.find((word) => word.start > start) : opening.findLast((word) => word.start < start));
  }

  toEnd(step) {
    this.#go(this.words.at(step > 0 ? -1 : 0));
  }

  /** As Shift and an arrow do in any editor. Of a span, it is the end that moves. */
  extend(step) {
    const { label } = this.selection;
    if (this.words.filter((word) => overlap(word, this.selection)).length === 1) {
      this.#movingEdge = step > 0 ? "end" : "start";
    }
    this.moveEdge(label ? "end" : this.#movingEdge, step);
  }

  moveEdge(edge, step) {
    const stops = this.words.map((word) => word[edge]);
    const from = this.selection[edge];
    const moved = { ...this.selection, [edge]: step > 0 ? stops.find((at) => at > from) : stops.findLast((at) => at < from) };
    if (!(moved.start < moved.end)) return;
    if (moved.label) this.#put(moved, this.spans.filter((span) => span !== this.selection));
    else this.selection = moved;
  }

  label(label) {
    this.#put({ ...this.selection, label }, this.spans);
  }

  remove() {
    const { start, end } = this.selection;
    const kept = this.spans.filter((span) => !overlap(span, this.selection));
    if (kept.length < this.spans.length) this.#change(kept, { start, end });
  }

  undo() {
    Object.assign(this, this.#history.pop());
  }

  #go(selection) {
    this.selection = selection ?? this.selection;
  }

  /** Spans are flat: those in the way keep only the words that lie outside the new one. */
  #put({ start, end, label }, others) {
    const span = { start, end, label };
    const rest = others.flatMap((other) => overlap(other, span)
      ? [{ start: other.start, end: start }, { start: end, end: other.end }].flatMap((part) => this.#left(part, other.label))
      : other);
    this.#change([...rest, span].sort((a, b) => a.start - b.start), span);
  }

  #left(part, label) {
    const words = part.start < part.end && this.#snapped(part);
    if (!words || !/[\p{L}\p{N}]/u.test(this.item.text.slice(part.start, part.end))) return [];
    return { start: Math.max(part.start, words.start), end: Math.min(part.end, words.end), label };
  }

  #snapped(range) {
    const words = this.words.filter((word) => overlap(word, range));
    return words.length ? { start: words[0].start, end: words.at(-1).end } : null;
  }

  #change(spans, selection) {
    this.#history.push({ spans: this.spans, selection: this.selection });
    Object.assign(this, { spans, selection });
  }
}
