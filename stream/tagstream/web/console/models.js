import { accuracyCharts } from "./accuracy.js";
import { call, poll } from "./api.js";
import { Decider, pending } from "./decisions.js";
import { fill, h } from "./dom.js";
import { historyOf } from "./history.js";
import { badge, card, figure, heading, notices, taskPicker } from "./widgets.js";
import { count } from "./wording.js";

const REFRESH_MS = 1500;

export function modelsView(session) {
  const [picker, above, below, notice, trouble] = [h(""), h(".stack"), h(""), notices(), notices()];
  const decider = new Decider(session, notice, refresh);
  const [command, waits, accuracy] = [decider.button.bind(decider), pending(decider), accuracyCharts()];
  let [models, drawn, asked] = [{}, null, 0];

  function summaryOf(model) {
    const { live, pinned, requested, corrections, learned, method } = model;
    const audit = model.audited[live];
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

  function choose(name) {
    session.task = name;
    notice.clear();
    render();
  }

  function render() {
    const { task } = session;
    const model = models[task];
    if (!model || drawn === (drawn = JSON.stringify([Object.keys(models), model]))) return;
    fill(picker, taskPicker(Object.keys(models), task, choose));
    const { waiting, released, live } = model;
    const rules = (model.decision_list?.trim() || "No rules: every feature is used.").split("\n");
    const restore = (version) => version !== live && version !== waiting && model.kept.includes(version)
      && command("Roll back to this", "rollback", { version, kind: "quiet" });
    fill(above,
      released && released !== live && h(".notice.bad", `Model ${released} is released but cannot be loaded.`),
      model.trouble && h(".notice.bad", model.trouble),
      model.upgrade && h(".notice", h("span", "A better bundled model has arrived. To adopt it and keep the corrections, run ",
        h("code", `tagstream models upgrade ${task}`), ".")),
      waits(model),
      summaryOf(model));
    fill(below, h(".columns", historyOf(model.history, restore), card("Decision list", null,
      h("p.hint", "The first rule that matches a feature decides whether the model uses it."),
      h("ol.rules", rules.map((rule) => h("li", h("code", rule)))))));
    accuracy.load(model).catch(trouble.failed);
  }

  async function refresh() {
    const turn = ++asked;
    try {
      const reply = await call("models");
      if (Object.keys(reply).some((task) => !Object.hasOwn(session.tasks, task))) await session.refresh();
      if (turn !== asked) return; // a slow reply must not bring back what has been decided since
      models = reply;
      trouble.clear();
      render();
    } catch (error) {
      trouble.failed(error);
    }
  }

  const about = "New corrections are learned and go live, unless they look careless or change a convention. Those wait here for a person.";
  return {
    element: h(".view", heading("Models", about, picker), trouble.element, notice.element, above, accuracy.element, below),
    show(signal) {
      render();
      poll(refresh, REFRESH_MS, signal);
    },
  };
}
