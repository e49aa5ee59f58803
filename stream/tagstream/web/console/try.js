import { call, withdraw } from "./api.js";
import { fill, h } from "./dom.js";
import { Draft } from "./draft.js";
import { editor, listen } from "./editor.js";
import { resultOf } from "./result.js";
import { button, choice, empty, heading, notices } from "./widgets.js";
import { capital } from "./wording.js";

export function tryView(session) {
  const [picker, samples, stage, notice] = [h(""), h(".samples"), h(""), notices()];
  const input = h("textarea", {
    rows: 2, dir: "auto", spellcheck: "false", "aria-label": "Text to tag", placeholder: "Paste text here",
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && tag(),
  });
  const form = h("section.card.input", input,
    h(".bar", samples, button("Tag", () => tag(), { kind: "primary", keys: "Ctrl Enter" })));
  let task = Object.keys(session.tasks)[0];
  let latest, shown, open, saving;

  function choose(name) {
    const isOwnText = input.value.trim() && !session.tasks[task].samples.includes(input.value);
    task = name;
    const offered = session.tasks[task].samples.slice(0, 8);
    fill(picker, choice("Task", Object.keys(session.tasks), task, choose, capital));
    fill(samples, offered.length > 0 && h("span.hint", "Samples"), offered.map((text, n) =>
      button(String(n + 1), () => tag(text), { kind: "sample", title: text, "aria-label": `Sample ${n + 1}` })));
    tag(isOwnText ? input.value : (offered[0] ?? ""));
  }

  async function tag(text = input.value) {
    const asked = (latest = { task, text });
    input.value = text;
    notice.clear();
    stage.ariaBusy = "true";
    const result = text.trim() && (await call("tag", asked).catch((error) => error));
    if (asked !== latest) return;
    stage.ariaBusy = "false";
    if (result instanceof Error) notice.failed(result);
    shown = result.spans
      ? resultOf(result, session.tasks[task], () => correct(result))
      : h(".card", empty("Nothing tagged yet", "Paste a document above and press Tag to see its fields."));
    close();
  }

  function close() {
    [open, form.hidden] = [null, false];
    fill(stage, shown);
  }

  function leave() {
    close();
    stage.querySelector("[data-key='Correct this']").focus();
  }

  function correct(result) {
    const advice = result.items ? "Check every item: each becomes a correction." : "Check every field before you save.";
    open = editor(new Draft(result), session.tasks[task].labels,
      [h("h2", "Correct this document"), h("span.hint", advice)],
      [button("Save correction", save, { kind: "primary", keys: "Enter" }), button("Cancel", leave, { keys: "Esc" }),
        button("Undo", () => open.press("Ctrl+z") || open.show(), { keys: "Ctrl Z" })]);
    form.hidden = true;
    notice.clear();
    fill(stage, open.element);
    open.show();
  }

  function save() {
    saving ??= call("feedback", open.draft.feedback).then((receipt) => {
      const undo = () => withdraw(receipt).then(() => notice.done("The correction is withdrawn."), notice.failed);
      leave();
      notice.done("Correction saved. The next retraining learns from it.",
        h("a", { href: "#models" }, "See the models"), button("Undo", undo, { kind: "quiet" }));
    }, notice.failed).finally(() => (saving = null));
  }

  choose(task);
  const about = "Tag a document with the live model, see why each field is there, and correct it.";
  return {
    element: h(".view", heading("Try", about, picker), form, notice.element, stage),
    show(signal) {
      open?.show();
      listen(() => open, () => (open ? { Enter: save, Escape: leave } : {}), signal);
    },
  };
}
