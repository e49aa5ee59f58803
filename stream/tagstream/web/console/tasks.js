// A task from start to end: its labels, documents to label, and its model and examples to take away.
import { accuracyCharts } from "./accuracy.js";
import { call, fetchBlob, poll } from "./api.js";
import { Decider } from "./decisions.js";
import { fill, h } from "./dom.js";
import { hueOf } from "./labels.js";
import { labelsIn, newTask } from "./new-task.js";
import { download } from "./transfer.js";
import { uploader } from "./uploads.js";
import { button, card, figure, heading, notices, singly, taskPicker } from "./widgets.js";
import { count } from "./wording.js";

const REFRESH_MS = 2000;

export function tasksView(session) {
  const [picker, creating, chips, progress, exports] = [h(""), h("", { hidden: true }), h(".stack"), h(""), h(".line")];
  const [notice, trouble, accuracy] = [notices(), notices(), accuracyCharts(["uploaded"])];
  const isAdmin = session.caller.role === "admin";
  const path = (kind, rest) => `${kind}/${encodeURIComponent(session.task)}/${rest}`;
  const upload = uploader(session, async () => {
    await refresh();
    progress.querySelector("a")?.focus();
  });
  const decider = new Decider(session, notice, refresh);
  let [models, queues, drawn] = [{}, {}, null];

  const label = h("input", { "aria-label": "Label to add", placeholder: "Another label", required: true, pattern: ".*[^,\\s].*" });
  const addLabel = singly(async () => {
    notice.clear();
    await call(path("tasks", "labels"), { labels: labelsIn(label.value) }).then(() => (label.value = ""), notice.failed);
    await refresh();
  });
  const adding = h("form.line", { onsubmit: (event) => { event.preventDefault(); addLabel(); } }, label, h("button", "Add label"));

  const body = h(".stack",
    h(".columns",
      h(".stack", card("Documents", null, progress, isAdmin && upload.element), accuracy.element),
      h(".stack",
        card("Labels", null, h(".padded.stack", chips, isAdmin && adding)),
        isAdmin && card("Export", null, h(".padded.stack", exports,
          h("p.hint", "The model is for ", h("code", "tagstream tag"), ", and the examples for ", h("code", "tagstream train"), "."))))));

  function showForm(form) {
    fill(creating, form);
    [creating.hidden, body.hidden] = [!form, Boolean(form)];
    (creating.querySelector("input") ?? start).focus();
  }

  async function created(name) {
    await session.refresh();
    choose(name);
    await refresh();
    notice.done(`The task ${name} is ready. Add some documents to label.`);
    upload.focus();
  }

  const start = isAdmin && button("New task", () => showForm(newTask(created, () => showForm(null))));

  function choose(name) {
    session.task = name;
    notice.clear();
    if (!creating.hidden) showForm(null);
    render();
  }

  function render() {
    const { task } = session;
    const [model, queue, served] = [models[task], queues[task], session.tasks[task].own_labels];
    if (!model || !queue || drawn === (drawn = JSON.stringify([Object.keys(session.tasks), model, queue, served]))) return;
    const { labels, corrections, learned, held, pinned } = model;
    const waiting = queue.doubtful + queue.audit;
    fill(picker, taskPicker(Object.keys(session.tasks), task, choose));
    const coming = labels.filter((each) => !served.includes(each));
    fill(chips, h("ul.line", labels.map((each) => h("li.chip", { "--hue": hueOf(labels, each) }, each))),
      coming.length > 0 && h("p.hint", `Reviewers get ${coming.join(", ")} with the next model.`));
    const stall = model.trouble || (pinned && "The model is pinned, so it learns nothing.")
      || (model.waiting && "A new model waits for approval.") || (held.length > 0 && "Some corrections are held for a person.");
    fill(progress,
      h(".figures",
        figure("To label", waiting.toLocaleString("en"), waiting > 0
          ? h("a", { href: "#review", "data-key": "label", onclick: () => (session.wanted = true) }, `Label ${count(waiting, "document")}`)
          : "nothing is waiting"),
        figure("Labelled", corrections.toLocaleString("en"), `${learned.toLocaleString("en")} learned by the live model`)),
      stall && h(".verdict", h(".notice.warn", h("span", stall), h("a", { href: "#models" }, "See the models"))));
    const save = (text, from, suffix, attributes) =>
      button(text, () => fetchBlob(from).then((blob) => download(`${task}.${suffix}`, blob), notice.failed), attributes);
    fill(exports, save("Export the model", path("models", "export"), "model"),
      save("Export the examples", path("tasks", "examples"), "jsonl", { disabled: !corrections }),
      !stall && learned < corrections && h("p.hint", `The model has yet to learn ${count(corrections - learned, "correction")}. `,
        !model.requested && decider.button("Retrain now", "retrain", { kind: "quiet" })),
      held.length > 0 && h("p.hint", "The examples include held corrections. Approve or reject those before you train on them."));
    upload.follow();
    accuracy.load(model).catch(trouble.failed);
  }

  async function refresh() {
    try {
      [models, queues] = await Promise.all([call("models"), call("review"), session.refresh()]);
      trouble.clear();
      render();
    } catch (error) {
      trouble.failed(error);
    }
  }

  const about = isAdmin ? "Say which fields to find, add documents, and label them. The model learns as you go."
    : "Each task’s labels and progress. An admin can add tasks, labels and documents.";
  return {
    element: h(".view.tasks", heading("Tasks", about, h(".line", picker, start)), trouble.element, notice.element, creating, body),
    show(signal) {
      notice.clear();
      upload.clearNotice();
      render();
      if (isAdmin) upload.catchDrops(signal);
      poll(refresh, REFRESH_MS, signal);
    },
  };
}
