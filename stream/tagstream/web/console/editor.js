// Edits a draft by keyboard or mouse. Try and Review both use it.
import { fill, h, patch } from "./dom.js";
import { hueOf, keysOf } from "./labels.js";
import { highlighted, selectedIn } from "./highlight.js";
import { button, card } from "./widgets.js";

const HELP = [
  ["Previous or next field", "↑", "↓"],
  ["Previous or next word", "←", "→"],
  ["Select more, or move a field’s end", "Shift", "←", "→"],
  ["Move a field’s start", "Ctrl", "Shift", "←", "→"],
  ["Previous or next line", "PgUp", "PgDn"],
  ["First or last word", "Home", "End"],
  ["Remove the field", "Delete"],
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
};

/** Such as "Ctrl+z"; null where the key belongs to the browser or to the control that has the focus. */
function shortcut(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const owner = key === "Enter" ? "a, button, summary, input, textarea" : "input, textarea";
  if (event.altKey || event.target.closest(owner) || (event.repeat && key === "Enter")) return null;
  const shifted = event.shiftKey && (key.length > 1 || event.ctrlKey || event.metaKey);
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${key}`;
}

/** `about` stands above the text and `actions` below it. The caller passes keys on to `press`. */
export function editor(draft, labels, about, actions) {
  const keys = keysOf(labels);
  const text = h(".document.editing", {
    tabindex: 0, role: "application", "aria-label": "Document to correct", dir: "auto",
    onmousedown: (event) => event.button || addEventListener("mouseup", takeSelection, { once: true }),
  });
  const spoken = h(".unseen", { "aria-live": "polite" });

  function edit(change = () => {}) {
    change(draft);
    const { start, end, label } = draft.selection;
    patch(text, highlighted(draft.item.text, draft.spans, labels, draft.selection));
    fill(spoken, `${label ?? "Selected"}: ${draft.item.text.slice(start, end)}`);
    text.focus({ preventScroll: true });
    text.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  function takeSelection() {
    const range = selectedIn(text);
    getSelection().removeAllRanges();
    if (range) edit(() => draft.select(range));
  }

  const labelButton = (label) => h("button.label", {
    "--hue": hueOf(labels, label), "aria-keyshortcuts": keys.get(label), onclick: () => edit(() => draft.label(label)),
  }, keys.has(label) && h("kbd", keys.get(label)), h("span", label));

  const element = h(".columns",
    h("section.card", h(".bar", about), text, spoken,
      h(".labels", { role: "group", "aria-label": "Labels" }, labels.map(labelButton),
        button("Remove", () => edit(EDITS.Delete), { kind: "quiet" })),
      h(".bar.actions", actions)),
    card("Keys", null,
      h("p.hint", "Select words with the keys or the mouse, then press a label’s key."),
      h("dl.keys", HELP.map(([what, ...chord]) => [h("dt", what), h("dd", chord.map((key) => h("kbd", key)))]))));

  /** Whether the key was the editor's. */
  function press(key) {
    const label = labels.find((each) => keys.get(each) === key);
    const change = label ? () => draft.label(label) : key === "Ctrl+z" && draft.isEdited ? () => draft.undo() : EDITS[key];
    if (change) edit(change);
    return Boolean(change);
  }

  return { element, draft, press, show: () => edit() };
}

/** Offers each key to the editor, if one is open, and then to the view's own commands. */
export function listen(openEditor, commands, signal) {
  addEventListener("keydown", (event) => {
    const key = shortcut(event);
    if (!key) return;
    if (openEditor()?.press(key)) event.preventDefault();
    else if (commands()[key]) {
      event.preventDefault();
      commands()[key]();
    }
  }, { signal });
}
