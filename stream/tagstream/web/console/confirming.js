// Asks before something that cannot be undone.
import { h } from "./dom.js";
import { button } from "./widgets.js";

/** Resolves to the value of the answer chosen, or to null. Each answer is `[text, value]`. */
export function confirmed(title, paragraphs, answers) {
  return new Promise((resolve) => {
    let chosen = null;
    // The second half of the double click that opened it is no answer.
    const answer = (text, value, attributes) => button(text, ({ detail }) => {
      if (detail > 1) return;
      chosen = value;
      dialog.close();
    }, attributes);
    const dialog = h("dialog.confirming", {
      role: "alertdialog", "aria-labelledby": "confirming-title", "aria-describedby": "confirming-text",
      onclose: () => (dialog.remove(), resolve(chosen)),
    },
    h("h2", { id: "confirming-title" }, title),
    h(".stack", { id: "confirming-text" }, paragraphs.filter(Boolean).map((each) => h("p", each))),
    h(".line", answer("Cancel", null, { autofocus: true }), answers.map(([text, value]) => answer(text, value, { kind: "primary.danger" }))));
    document.body.append(dialog); // a change of view would remove it from `main`, unanswered
    dialog.showModal();
  });
}
