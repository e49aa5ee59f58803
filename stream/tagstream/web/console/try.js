import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { shelf } from "./shelf.js";
import { button, choice, empty, heading, notices } from "./widgets.js";
import { capital, count } from "./wording.js";
import { workbench } from "./workbench.js";

const LAST = "tagstream.tried";
const BETWEEN = { lines: /\r\n?|\n/, paragraphs: /\n\s*\n/ };

/** The documents in a pasted text, as the command line would read them from a file. */
const textsIn = (text, split) => (split === "none" ? [text] : text.split(BETWEEN[split ?? "lines"])).filter((each) => each.trim());

export function tryView(session) {
  const [picker, samples, stage, others, notice] = [h(""), h(".samples"), h(""), h(".line.others"), notices()];
  const input = h("textarea", {
    rows: 2, dir: "auto", spellcheck: "false", "aria-label": "Text to tag", placeholder: "Paste text here",
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && tag(),
    oninput: () => clear("The text has changed", "Press Tag to see its fields."),
  });
  const form = h("section.card.input", input,
    h(".bar", samples, button("Tag", (event) => event.detail < 2 && tag(), { kind: "primary", keys: "Ctrl Enter" })));
  /** For each task, the texts that were last tagged with it. */
  const tried = new Map(JSON.parse(sessionStorage.getItem(LAST)));
  let task, latest, bench, showing, benchShowing;

  function choose(name, texts) {
    const isOwnText = input.value.trim() && !session.tasks[task]?.samples.includes(input.value);
    task = session.task = name;
    const offered = session.tasks[task].samples.slice(0, 8);
    fill(samples, offered.length > 0 && h("span.hint", "Samples"), offered.map((text, n) =>
      button(String(n + 1), () => tag([text]), { kind: "sample", title: text, "aria-label": `Sample ${n + 1}` })));
    showTasks();
    tag(texts ?? (isOwnText ? undefined : (tried.get(task) ?? offered.slice(0, 1))));
  }

  const showTasks = () => fill(picker, choice("Task", Object.keys(session.tasks), task, (name) => choose(name), capital));

  function clear(title, advice) {
    latest = bench = null;
    benchShowing?.abort();
    notice.clear();
    fill(stage, h(".card", empty(title, advice)));
    showOthers([]);
  }

  /** Offers a way back to other texts with unsaved edits, and for a text that was split, a way to keep it whole. */
  function showOthers(texts) {
    const isShown = (documents) => documents[0].task === task && String(documents.map((each) => each.text)) === String(texts);
    const kept = [...shelf("try").entries.values()].map((each) => each.documents)
      .filter((documents) => documents[0].task in session.tasks && !isShown(documents));
    fill(others,
      texts.length > 1 && [h("span.hint", `Read as ${count(texts.length, "document")}.`),
        button("Tag as one", () => tag([input.value]), { kind: "quiet" })],
      kept.length > 0 && h("span.hint", "Unsaved edits:"), kept.map((documents) =>
        button(`${capital(documents[0].task)}: ${documents[0].text.slice(0, 30)}…`,
          () => choose(documents[0].task, documents.map((each) => each.text)), { kind: "quiet" })));
  }

  async function tag(given) {
    const { split } = session.tasks[task];
    const texts = given ?? textsIn(input.value, split);
    if (given) input.value = given.join(split === "paragraphs" ? "\n\n" : "\n");
    if (!texts.length) return clear("Nothing tagged yet", "Paste a document above and press Tag to see its fields.");
    clear("Tagging…");
    const documents = (latest = texts.map((text) => ({ task, text })));
    const replies = await call("tag", documents).catch((error) => [{ detail: error.message }]);
    if (documents !== latest) return;
    const refused = replies.find((reply) => !reply.spans);
    if (refused) {
      clear("Nothing tagged", "Change the text, or press Tag to try again.");
      return notice.failed(new Error(refused.detail));
    }
    bench = workbench(session, documents, { scope: "try" });
    fill(stage, bench.element);
    showBench();
    showOthers(texts);
    remember(texts);
  }

  function remember(texts) {
    try {
      sessionStorage.setItem(LAST, JSON.stringify([...tried.set(task, texts)]));
    } catch {
      sessionStorage.removeItem(LAST); // the room is better spent on edits
    }
  }

  function showBench() {
    benchShowing = new AbortController();
    bench?.show(AbortSignal.any([showing, benchShowing.signal]));
  }

  const about = "Tag a document with the live model, see why each field is there, and correct it.";
  return {
    element: h(".view", heading("Try", about, picker), form, others, notice.element, stage),
    show(signal) {
      showing = signal;
      if (task !== session.task) return choose(session.task);
      showTasks();
      showBench();
    },
  };
}
