// Edits a draft by keyboard or mouse. The workbench and Review both use it.
import { conflictOf } from "./conflict.js";
import { fill, h, patch } from "./dom.js";
import { hueOf, keysOf } from "./labels.js";
import { highlighted, selectedIn } from "./highlight.js";
import { toCodePoints, toUnits } from "./offsets.js";
import { button, card } from "./widgets.js";

const HASTE_MS = 500;
const SPOKEN_LENGTH = 300;
const HELP = [
  ["Previous or next field", "↑", "↓"],
  ["Previous or next word", "←", "→"],
  ["Select more, or move a field’s end", "Shift", "←", "→"],
  ["Move a field’s start", "Ctrl", "Shift", "←", "→"],
  ["Previous or next line", "PgUp", "PgDn"],
  ["First or last word", "Home", "End"],
  ["Remove the field", "Delete"],
  ["Split the field before this word", "/"],
  ["Join the field with the next", "+"],
];

const pair = (back, forward, edit) => ({ [back]: (draft) => edit(draft, -1), [forward]: (draft) => edit(draft, 1) });
const EDITS = {
  ...pair("ArrowUp", "ArrowDown", (draft, step) => draft.nextSpan(step)),
  ...pair("ArrowLeft", "ArrowRight", (draft, step) => draft.nextWord(step)),
  ...pair("Shift+ArrowLeft", "Shift+ArrowRight", (draft, step) => draft.extend(step)),
  ...pair("Ctrl+Shift+ArrowLeft", "Ctrl+Shift+ArrowRight", (draft, step) => draft.moveEdge("start", step)),
  ...pair("PageUp", "PageDown", (draft, step) => draft.nextLine(step)),
  ...pair("Home", "End", (draft, step) => draft.toEnd(step)),
  ...pair("Backspace", "Delete", (draft) => draft.remove()),
  "/": (draft) => draft.split(),
  "+": (draft) => draft.join(),
  "*": (draft) => draft.answer(),
  "Ctrl+z": (draft) => draft.undo(),
};

/** Such as "Ctrl+z"; null where the key belongs to the browser or to the control that has the focus. */
function shortcut(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const owner = key === "Enter" ? "a, button, summary, input, select, textarea" : "input, select, textarea";
  if (event.defaultPrevented || event.target.closest(owner)) return null;
  // Some keyboards need Alt or AltGr for a bracket.
  if (event.altKey) return "[]".includes(key) ? key : null;
  const shifted = event.shiftKey && (key.length > 1 || event.ctrlKey || event.metaKey);
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${key}`;
}

/**
 * `about` stands above the text, `actions` and then `below` under it, and `beside` above the keys, which `help` adds to.
 * `isHasty` says that a repeat of the press that opened it may follow. The caller passes keys on to `press`.
 */
export function editor(draft, labels, { about, actions, below, beside, help = [], isHasty, onedit, onselect }) {
  const keys = keysOf(labels);
  const text = h(".document.editing", {
    tabindex: 0, role: "application", "aria-label": "Document to correct", "aria-description": draft.item.task, dir: "auto",
    onmousedown: (event) => event.button || addEventListener("mouseup", takeSelection, { once: true }),
  });
  const [spoken, conflict] = [h(".unseen", { "aria-live": "polite" }), h("")];
  const tool = (name, key, title) => button(name, () => edit(EDITS[key]), { kind: "quiet", title, "aria-keyshortcuts": key });
  const splitButton = tool("Split", "/", "Select the word inside a field that should begin a new one");
  const joinButton = tool("Join", "+", "Join the selected field with the next one of its label");
  const answerButton = tool("Use as the answer", "*");
  let seenAt = isHasty ? performance.now() + HASTE_MS : 0;
  let shownConflict;

  function edit(change) {
    const { spans } = draft;
    seenAt = 0;
    change(draft);
    show();
    if (draft.spans !== spans) onedit?.();
    onselect?.(toCodePoints(draft.item.text, [draft.selection])[0]);
  }

  function show() {
    const { selection, answers } = draft;
    const { start, end, label } = selection;
    patch(text, highlighted(draft.item.text, draft.spans, labels, selection, (span) => ({ "data-answer": answers.includes(span) })));
    const role = answers.includes(selection) ? ", the answer" : "";
    fill(spoken, `${label ?? "Selected"}${role}: ${draft.item.text.slice(start, Math.min(end, start + SPOKEN_LENGTH))}`);
    [splitButton.disabled, joinButton.disabled] = [!draft.tail, !draft.joined];
    answerButton.hidden = !draft.single.includes(label);
    answerButton.textContent = `Use as the ${label}`;
    if (draft.conflict !== shownConflict) {
      shownConflict = draft.conflict;
      fill(conflict, draft.conflict && conflictOf(draft, labels, (spans) => edit(() => draft.settle([...spans]))));
    }
    text.focus({ preventScroll: true });
    (conflict.firstChild ?? text.querySelector(".selected"))?.scrollIntoView({ block: "nearest" });
  }

  function takeSelection() {
    const range = selectedIn(text);
    getSelection().removeAllRanges();
    if (range) edit(() => draft.select(range));
  }

  /** By code points: the span with those bounds, or else the words. */
  function select(range) {
    const [{ start, end }] = toUnits(draft.item.text, [range]);
    const span = draft.spans.find((each) => each.start === start && each.end === end);
    edit(() => (span ? (draft.selection = span) : draft.select({ start, end })));
  }

  const labelButton = (label) => h("button.label", {
    "--hue": hueOf(labels, label), "aria-keyshortcuts": keys.get(label), onclick: () => edit(() => draft.label(label)),
  }, keys.has(label) && h("kbd", keys.get(label)), h("span", label));

  const rows = [...help, ...HELP, ...(draft.single.length ? [["Use this mention as the answer, ★", "*"]] : [])];
  const element = h(".columns",
    h(".stack",
      h("section.card", h(".bar", about), conflict, text, spoken,
        h(".labels", { role: "group", "aria-label": "Labels" }, labels.map(labelButton),
          h("span.tools", tool("Remove", "Delete"), splitButton, joinButton, answerButton)),
        h(".bar.actions", actions)),
      below),
    h(".stack.aids", beside, card("Keys", null,
      h("p.hint", "Select words with the keys or the mouse, then press a label’s key."),
      h("dl.keys", rows.map(([what, ...chord]) => [h("dt", what), h("dd", chord.map((key) => h("kbd", key)))])))));

  /** Whether the key was the editor's. */
  function press(key) {
    const label = labels.find((each) => keys.get(each) === key);
    const change = label ? () => draft.label(label) : EDITS[key];
    if (change) edit(change);
    return Boolean(change);
  }

  return { element, draft, press, show, select, isSeen: () => performance.now() >= seenAt };
}

/** Offers each key to the editor, if one is open, and then to the view's own commands. */
export function listen(openEditor, commands, signal) {
  addEventListener("keydown", (event) => {
    const key = shortcut(event);
    if (!key) return;
    if (openEditor()?.press(key)) event.preventDefault();
    else if (commands()[key]) {
      event.preventDefault();
      if (!(event.repeat && key.length > 1)) commands()[key](); // a held key may move on, but never saves
    }
  }, { signal });
}
