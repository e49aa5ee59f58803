// A document under correction: its spans, the selection, and the edits so far. It knows nothing of the page.
import { toCodePoints, toUnits } from "./offsets.js";
import { overlap, wordsOf } from "./words.js";

export const keyOf = ({ task, text }) => `${task}\n${text}`;

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const named = ({ start, end, label }) => `${start} ${end} ${label}`;
const inOrder = (spans) => spans.toSorted((a, b) => a.start - b.start);

export function without(spans, others) {
  const names = new Set(others.map(named));
  return spans.filter((span) => !names.has(named(span)));
}

/** Spans are flat, so of those that overlap, the one that comes first here stays. */
function laidOver(upper, lower) {
  const kept = [];
  for (const span of [...upper, ...lower]) if (!kept.some((each) => overlap(each, span))) kept.push(span);
  return inOrder(kept);
}

export class Draft {
  /** A correction that was saved since this draft began, until the person has chosen between the two. */
  conflict = null;
  #history = [];
  #movingEdge = "end";
  #isConfirmed = false;
  #sent = null;
  #words;

  /** `single` lists the labels that have one answer. */
  constructor(item, single = []) {
    Object.assign(this, { item, single, basedOn: item.standing?.revision ?? null });
    this.spans = toUnits(item.text, item.spans);
    // In a correction the first mention is the answer, so others must not come before the model's choice.
    for (const label of single) {
      const [best] = this.spans.filter((span) => span.label === label).sort((a, b) => b.confidence - a.confidence);
      if (best) this.spans = this.spans.filter((span) => span.start > best.start || !this.#rivals(span, best));
    }
    /** What the edits are counted from. */
    this.base = this.spans;
    /** A range of text, or one of `spans`. The least confident span is the likeliest to need work. */
    this.selection = this.spans.toSorted((a, b) => a.confidence - b.confidence)[0] ?? this.words[0];
  }

  toJSON() {
    const { item, single, basedOn, base, spans, isEdited } = this;
    return { item, single, basedOn, base, spans: isEdited ? spans : null, isConfirmed: this.#isConfirmed, sent: this.#sent };
  }

  /** One undo then takes back all of its edits. */
  static revived({ item, single, basedOn, base, spans, isConfirmed, sent }) {
    const draft = Object.assign(new Draft(item, single), { basedOn, base, spans: base });
    draft.selection = base[0] ?? draft.words[0];
    if (spans) draft.#change(spans, without(spans, base)[0] ?? spans[0] ?? draft.words[0]);
    [draft.#isConfirmed, draft.#sent] = [isConfirmed, sent];
    return draft;
  }

  get words() {
    return (this.#words ??= wordsOf(this.item.text));
  }

  get edit() {
    const { task, text } = this.item;
    return { task, text, spans: toCodePoints(text, this.spans) };
  }

  get feedback() {
    const { id, part_of, manuscript, text_layout } = this.item;
    return { ...this.edit, id, part_of: part_of ?? manuscript, text_layout, based_on: this.basedOn, save_id: this.prepareSave() };
  }

  /** The save's id. Until its spans change it is the same save, however often it is sent. */
  prepareSave() {
    const content = String(this.spans.map(named));
    if (this.#sent?.content !== content) this.#sent = { content, id: randomId() };
    return this.#sent.id;
  }

  /** Sending it again is then a new save, as it must be once the first is withdrawn. */
  forgetSave() {
    this.#sent = null;
  }

  get isEdited() {
    return this.#history.length > 0;
  }

  /** Whether the person vouches for it. */
  get isChecked() {
    return this.#isConfirmed || this.isEdited;
  }

  set isChecked(isChecked) {
    this.#isConfirmed = isChecked;
  }

  /** The spans of the conflicting correction, with this draft's for any labels that it leaves out. */
  get theirs() {
    const { spans, labels } = this.conflict;
    return laidOver(toUnits(this.item.text, spans), this.base.filter((span) => labels && !labels.includes(span.label)));
  }

  /** Theirs, less what was removed here, and with what was added here. */
  get combined() {
    return laidOver(without(this.spans, this.base), without(this.theirs, without(this.base, this.spans)));
  }

  settle(spans) {
    Object.assign(this, { base: this.theirs, basedOn: this.conflict.revision, conflict: null });
    this.#change(spans, spans[0] ?? this.words[0]);
  }

  /** For each label that has one answer, the span that gives it. */
  get answers() {
    return this.single.flatMap((label) => this.spans.find((span) => span.label === label) ?? []);
  }

  /** Makes the selected span its label's answer. Only mentions in the same words keep that label. */
  answer() {
    const kept = this.spans.filter((span) => !this.#rivals(span, this.selection));
    if (this.single.includes(this.selection.label) && kept.length < this.spans.length) this.#change(kept, this.selection);
  }

  #rivals(span, answer) {
    const words = ({ start, end }) => this.item.text.slice(start, end).toLowerCase().replace(/\s+/g, " ");
    return span.label === answer.label && words(span) !== words(answer);
  }

  /** What a split would cut off: the rest of a span, from the selected word on. */
  get tail() {
    const { start } = this.selection;
    const whole = this.spans.find((span) => span.start < start && start < span.end);
    return whole && { ...whole, start };
  }

  /** What a join would make: one span of those selected, or of the selected one and a close one with its label. */
  get joined() {
    const first = this.spans.find((span) => overlap(span, this.selection));
    const later = this.spans.filter((span) => span.label === first?.label && span.start > first.start);
    const isClose = (next) => next && next.start - first.end < first.end - first.start + next.end - next.start;
    const last = later.findLast((span) => overlap(span, this.selection)) ?? (isClose(later[0]) && later[0]);
    return last && { ...first, end: last.end };
  }

  split() {
    if (this.tail) this.#put(this.tail, this.spans);
  }

  join() {
    if (this.joined) this.#put(this.joined, this.spans);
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
    this.#change(inOrder([...rest, span]), span);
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
