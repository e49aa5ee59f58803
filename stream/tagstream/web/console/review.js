import { call, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { editor, listen } from "./editor.js";
import { Claims } from "./claims.js";
import { badge, button, choice, empty, heading, notices } from "./widgets.js";
import { capital, count, percent } from "./wording.js";

const REFRESH_MS = 3000;
const RENEW_MS = 120_000;

export function reviewView(session) {
  const [filter, stage, progress, notice, trouble] = [h(""), h(""), h("span.hint"), notices(), notices()];
  const claims = new Claims(session, render, notice.failed);
  let [waiting, open, shown, isHasty] = [{}, null, null, false];

  /** The second half of a double click or press must not act on a document that nobody has seen. */
  const once = (act) => (event) => {
    if (event?.detail > 1 || open?.isSeen() === false) return;
    notice.clear();
    isHasty = true;
    act();
  };
  const finish = (accepted) => once(() => {
    if (!open) return;
    session.task = open.draft.item.task;
    claims.finish(accepted);
  });
  const commands = {
    Enter: finish(true),
    "Shift+Enter": finish(false),
    "Shift+Backspace": once(() => claims.done.some((each) => each.undoing) || claims.takeBack()),
  };
  const backButton = () => button("Take back", commands["Shift+Backspace"], { title: "Take back the last acceptance or skip" });

  function choose(task) {
    if (task) session.task = task;
    claims.choose(task);
  }

  function editorOf(draft) {
    const { task, id, audit, confidence, spans } = draft.item;
    const labels = [...new Set([...(session.tasks[task]?.own_labels ?? []), ...spans.map((span) => span.label)])];
    const doubt = spans.length ? `Lowest confidence ${percent(confidence)}` : "No fields found";
    return editor(draft, labels, {
      isHasty,
      about: [h("h2", capital(task)), audit ? badge("Random audit", "accent") : badge(doubt, "warn"), h("code.id", id)],
      actions: [button("Accept", commands.Enter, { kind: "primary", keys: "Enter" }),
        button("Skip", commands["Shift+Enter"], { keys: "Shift Enter" }),
        button("Undo", () => open.press("Ctrl+z"), { keys: "Ctrl Z" }), backButton(), progress],
      help: [["Take back the last document", "Shift", "Backspace"]],
      onedit: () => claims.keep(draft),
    });
  }

  function nothingToReview() {
    const advice = "Doubtful documents, and a random few of the rest, appear here as they are tagged. "
      + "Any still counted above were skipped, or are open in another tab.";
    return h(".card", empty("Nothing to review", advice,
      claims.done.length ? [h("p", progress), backButton()] : h("a", { href: "#try" }, "Tag something in Try")));
  }

  function render() {
    const total = (tasks) => tasks.reduce((sum, task) => sum + waiting[task].doubtful + waiting[task].audit, 0);
    const tasks = Object.keys(waiting);
    const describe = (task) => `${capital(task ?? "all")} ${total(task ? [task] : tasks)}`;
    fill(filter, tasks.length > 0 && choice("Task", [null, ...tasks], claims.task, choose, describe));
    fill(progress, `${count(claims.accepted, "document")} accepted`);

    const next = claims.drafts[0] ?? (claims.exhausted ? `none after ${claims.done.length}` : "loading");
    if (next === shown) return;
    [shown, open] = [next, claims.drafts[0] && editorOf(next)];
    fill(stage, open?.element ?? (claims.exhausted ? nothingToReview() : h(".card", empty("Fetching a document…"))));
    open?.show();
  }

  async function refresh() {
    try {
      [waiting, session.tasks] = await Promise.all([call("review"), call("tasks")]);
      trouble.clear();
      await claims.refill();
    } catch (error) {
      trouble.failed(error);
    }
  }

  const about = "The least confident documents first, with a random sample mixed in to measure accuracy.";
  return {
    element: h(".view", heading("Review", about, filter), trouble.element, notice.element, stage),
    show(signal) {
      // A link from another view may ask for the current task's documents alone.
      if (session.wanted) claims.choose(session.task);
      session.wanted = false;
      render();
      open?.show();
      listen(() => open, () => commands, signal);
      poll(refresh, REFRESH_MS, signal);
      poll(() => claims.renew(), RENEW_MS, signal);
    },
  };
}
