import { call, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { historyOf } from "./history.js";
import { badge, button, card, choice, heading, notices, table } from "./widgets.js";
import { capital, count } from "./wording.js";

const REFRESH_MS = 1500;

export function modelsView({ caller }) {
  const [picker, body, notice, trouble] = [h(""), h(".stack"), notices(), notices()];
  const isAdmin = caller.role === "admin";
  let [models, task, drawn] = [{}, null, null];

  /** A button that only an admin sees. */
  const command = (text, name, { version, ...options } = {}) => isAdmin && button(text, async () => {
    notice.clear();
    await call(`models/${encodeURIComponent(task)}/${name}`, { version }).catch(notice.failed);
    await refresh();
  }, options);

  const verdicts = (version) => [
    command("Reject", "reject", { version, "data-key": `reject ${version}` }),
    command("Approve", "approve", { version, kind: "primary", "data-key": `approve ${version}` })];

  const heldGroup = ({ name, summary, examples }) => card("Held for a person", [h("code", name), h(".push", verdicts(name))],
    h(".notice.warn", `${summary}.`),
    examples.length > 0 && table(["Document", "Text", "The model", "The correction"],
      examples.map((each) => [each.id, each.text, each.old, each.new ?? "no label"])));

  function summaryOf(model) {
    const { live, pinned, requested, corrections, learned, method } = model;
    const audit = model.audited[live];
    const figure = (name, value, note) => h(".figure", h("span.hint", name), h("strong", value), h("span.hint", note));
    const hasEarlier = model.kept.some((version) => ![live, model.waiting].includes(version));
    return card("Live model", [
      pinned && badge("Pinned: not retrained", "warn"),
      requested && !pinned && badge("Retraining…", "accent"),
      h(".push", command("Roll back", "rollback", { disabled: !hasEarlier }),
        pinned ? command("Unpin", "unpin") : [command("Pin", "pin"), command("Retrain now", "retrain", { kind: "primary" })]),
    ], h(".figures",
      figure("Version", h("code", live ?? "none"), method ? `${method}, ${count(model.labels.length, "label")}` : "not loaded"),
      figure("Corrections", corrections.toLocaleString("en"), `${learned.toLocaleString("en")} learned by this model`),
      figure("Audited F1", audit?.f1.toFixed(1) ?? "–",
        audit ? `on ${count(audit.documents, "random document")}` : "no random document reviewed yet")));
  }

  function render() {
    task ??= Object.keys(models)[0];
    const model = models[task];
    if (drawn === (drawn = JSON.stringify([task, models]))) return;
    fill(picker, choice("Task", Object.keys(models), task, (name) => { task = name; notice.clear(); render(); }, capital));
    const { waiting, released, live } = model;
    const rules = (model.decision_list?.trim() || "No rules: every feature is used.").split("\n");
    const restore = (version) => version !== live && version !== waiting && model.kept.includes(version)
      && command("Roll back to this", "rollback", { version, kind: "quiet", "data-key": version });
    fill(body,
      released && released !== live && h(".notice.bad", `Model ${released} is released but cannot be loaded.`),
      waiting && h(".notice.warn", h("span", "Model ", h("code", waiting), " waits for an admin’s approval."), verdicts(waiting)),
      model.trouble && h(".notice.bad", model.trouble),
      model.upgrade && h(".notice", h("span", "A better bundled model has arrived. To adopt it and keep the corrections, run ",
        h("code", `tagstream models upgrade ${task}`), ".")),
      model.held.map(heldGroup),
      summaryOf(model),
      h(".columns", historyOf(model.history, restore), card("Decision list", null,
        h("p.hint", "The first rule that matches a feature decides whether the model uses it."),
        h("ol.rules", rules.map((rule) => h("li", h("code", rule)))))));
  }

  async function refresh() {
    try {
      models = await call("models");
      trouble.clear();
      render();
    } catch (error) {
      trouble.failed(error);
    }
  }

  const about = "New corrections are learned and go live, unless they look careless or change a convention. Those wait here for a person.";
  return {
    element: h(".view", heading("Models", about, picker), trouble.element, notice.element, body),
    show: (signal) => poll(refresh, REFRESH_MS, signal),
  };
}
