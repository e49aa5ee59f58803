// One correction: its fields, what it changed, and editing, withdrawing or forgetting it.
import { call } from "./api.js";
import { confirmed } from "./confirming.js";
import { fill, h } from "./dom.js";
import { highlighted } from "./highlight.js";
import { hueOf } from "./labels.js";
import { toUnits } from "./offsets.js";
import { shelf } from "./shelf.js";
import { badge, button, empty } from "./widgets.js";
import { capital, count, moment } from "./wording.js";
import { workbench } from "./workbench.js";

const SCOPE = "corrections";
const [SHOWN_CHANGES, QUOTED] = [200, 160];
const [LOOKS, LOOK_MS] = [10, 500];
const STATES = {
  current: ["good", "It is the one that counts for this text."],
  held: ["warn", "It is set aside until an admin approves or rejects its group in Models."],
  replaced: ["plain", "A later correction of this text counts in its place."],
  withdrawn: ["plain", "It no longer counts."],
  rejected: ["bad", "An admin rejected its group."],
};

export const stateBadge = (state) => badge(capital(state), STATES[state][0]);

/** `changed(revision)` reloads the list, and `openEditor(element)` puts an editor in its place. */
export function correctionPanel(session, { said, changed, openEditor }) {
  const element = h("section.card.chosen", { "aria-label": "Chosen correction", tabindex: -1, hidden: true });
  let [detail, wanted, loading, bench, viewSignal, benchKeys, isBusy] = [null, null, null, null, null, null, false];

  /** One request at a time, so that holding an arrow key does not queue up dozens. */
  function show(revision) {
    [wanted, detail] = [revision, null];
    element.ariaBusy = "true";
    return (loading ??= load().finally(() => (loading = null)));
  }

  async function load() {
    const revision = wanted;
    const reply = revision && await call(`feedback/revisions/${revision}`).catch((error) => error);
    if (revision !== wanted) return load();
    [element.hidden, element.ariaBusy] = [!reply, null];
    if (reply instanceof Error) return fill(element, empty("This cannot be shown", reply.message, button("Try again", () => changed())));
    detail = reply;
    fill(element, reply && contents(reply));
  }

  function contents({ correction, message, before, revisions }) {
    const { task, id, author, timestamp, state } = correction;
    const labels = session.tasks[task]?.labels ?? [];
    const isAdmin = session.caller.role === "admin";
    const stands = !["withdrawn", "rejected"].includes(state);
    return [
      h(".bar", h("h2", h("bdi", capital(task))), stateBadge(state), h("code.id", { title: id }, id)),
      h("p.hint.about", "By ", h("bdi", author), `, ${moment(timestamp)}. ${STATES[state][1]}`,
        message.labels?.length > 0 && ` Only these labels were checked: ${message.labels.join(", ")}.`),
      h(".document", { tabindex: 0, role: "group", "aria-label": "Corrected text", dir: "auto" },
        highlighted(message.text, flat(toUnits(message.text, message.spans)), labels)),
      h(".part", h("h3", "What it changed"), message.corrected_links ? h("p.hint", "What this place in the document is linked to.") : changesOf(before, labels)),
      revisions.length > 1 && h(".part", h("h3", "Corrections of this text"), h("ul", revisions.map((each) => h("li.line",
        stateBadge(each.state), h("bdi", each.author), h("time.hint", moment(each.timestamp)),
        each.revision === correction.revision ? h("span.hint.push", "Shown")
          : button("Show", async () => (await changed(each.revision), element.focus()), { kind: "quiet.push", "aria-label": `Show that of ${moment(each.timestamp)}` }))))),
      h(".bar", isEditable() && button(state === "current" ? "Edit" : "Edit this text", edit, { kind: "primary", keys: "E" }),
        stands && (isAdmin || author === session.caller.name) && button("Withdraw…", () => act(withdraw)),
        h(".push", isAdmin && button("Forget…", () => act(forget), { kind: "danger" }))),
    ];
  }

  const isEditable = () => detail && Object.hasOwn(session.tasks, detail.correction.task) && !detail.message.corrected_links;

  /** Nothing is done to a correction that is not yet on the screen, nor while something else is being done. */
  async function act(action) {
    if (!detail || isBusy) return;
    isBusy = true;
    await action(detail).finally(() => (isBusy = false));
  }

  async function finish(revision) {
    await changed(revision);
    if (document.activeElement === document.body) (element.hidden ? document.querySelector("[role=search] input") : element)?.focus({ preventScroll: true });
    said.element.scrollIntoView({ block: "nearest" });
  }

  async function withdraw({ correction: { text_id, task, author, timestamp, state }, revisions }) {
    const earlier = state === "current" && revisions.find((each) => each.state === "replaced");
    if (!await confirmed("Withdraw this correction?", [
      "It stops counting, and the next retraining unlearns it. Its text stays stored.",
      earlier && `The earlier correction by ${earlier.author} then counts again.`,
    ], [["Withdraw", true]])) return;
    await call("feedback/withdraw", { id: text_id, task, author, timestamp }).then(
      ({ withdrawn }) => said.done(withdrawn ? `Withdrew ${count(withdrawn, "correction")}.` : "It was withdrawn already."), said.failed);
    await finish();
  }

  async function forget({ correction: { id, part_of }, message }) {
    const whole = part_of !== id && part_of;
    const chosen = await confirmed("Forget this document?", [
      ["This erases every correction and review item with the id ", h("code", id), ", and the same text under other ids, whoever made them."],
      whole && ["It is a part of ", h("code", whole), ", whose other parts may hold the same words."],
      "Models that learned it are replaced and deleted, even if they are pinned. It cannot be undone.",
    ], whole ? [["Forget this part", id], ["Forget the whole document", whole]] : [["Forget", id]]);
    if (!chosen) return;
    fill(said.element, h(".notice", "Forgetting. If a model has learned it, this takes as long as a retraining…"));
    try {
      const { finished, report, problems } = await call("forget", { id: chosen });
      for (const [key, { documents }] of [...shelf(SCOPE).entries]) if (documents[0].text === message.text) shelf(SCOPE).put(key, null);
      fill(said.element, h(`.notice.${finished ? "good" : "bad"}`, h("span.report",
        !finished && h("strong", "Not finished. Forget it again once this is put right: ", problems.join(" ")),
        report.map((line) => h("span", line))),
      !finished && button("Forget again", () => forget({ correction: { id: chosen, part_of: null }, message }))));
    } catch (error) {
      said.failed(new Error(`${error.message} Some of it may have been erased, or may still be. To be sure that all is, run: tagstream forget ${chosen}`));
    }
    await finish(null);
  }

  function edit() {
    if (!isEditable() || isBusy) return;
    const { id, task, text, text_layout } = detail.message;
    open({ id, task, text, text_layout, part_of: detail.correction.part_of ?? undefined });
  }

  function open(message) {
    said.clear();
    bench = workbench(session, [message], { scope: SCOPE, editing: true, onsave: saved });
    openEditor(h(".stack", h(".line", button("Back to the list", close),
      h("span.hint", "A save adds a correction under your name. The earlier ones stay in the list.")), bench.element));
    takeKeys();
  }

  function takeKeys() {
    benchKeys?.abort();
    benchKeys = new AbortController();
    bench?.show(AbortSignal.any([viewSignal, benchKeys.signal]));
  }

  function close() {
    bench = null;
    takeKeys();
    openEditor(null);
  }

  /** With a broker, it is listed only once a trainer has read it. */
  async function saved([{ task, author, timestamp }]) {
    const [from, query] = [wanted, new URLSearchParams({ task, author, since: timestamp, until: timestamp })];
    close();
    said.done("Correction saved, for the next retraining.");
    for (let look = 0; look < LOOKS; look++) {
      const found = (await call(`feedback?${query}`).catch(() => null))?.corrections[0];
      if (found) return changed(wanted === from ? found.revision : wanted);
      await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    }
    said.done("Correction saved. It will be listed once a trainer has read it.");
  }

  /** Each time the view is shown. After a reload, unsaved edits come back. */
  function listen(signal) {
    const kept = !viewSignal && [...shelf(SCOPE).entries.values()].map((each) => each.documents[0]).findLast((each) => session.tasks[each.task]);
    viewSignal = signal;
    if (kept) open(kept);
    else takeKeys();
  }

  return { element, show, edit, listen };
}

/** A correction that came through the API may have fields within fields. */
function flat(spans) {
  let end = 0;
  return spans.toSorted((a, b) => a.start - b.start || b.end - a.end).filter((span) => span.start >= end && (end = span.end));
}

function changesOf(before, labels) {
  if (!before) return h("p.hint", "Unknown: there is no earlier correction or model to compare it with.");
  const { correction, model, changes } = before;
  const against = correction ? ["the correction by ", h("bdi", correction.author), ` of ${moment(correction.timestamp)}`]
    : ["model ", h("code", model.slice(0, 7)), ", the newest kept from before it"];
  const chip = ({ label }) => h("span.chip", { "--hue": hueOf(labels, label) }, label);
  const words = (tag, { text }) => h(tag, h("bdi", text.length > QUOTED ? `${text.slice(0, QUOTED / 2)} … ${text.slice(-QUOTED / 2)}` : text));
  const line = ({ old, new: now }) => {
    if (!old) return ["Added", chip(now), words("ins", now)];
    if (!now) return ["Removed", chip(old), words("del", old)];
    if (old.start === now.start && old.end === now.end) return ["Relabelled", chip(old), "→", chip(now), words("span", now)];
    return ["Changed", chip(old), words("del", old), "→", old.label !== now.label && chip(now), words("ins", now)];
  };
  return [
    h("p.hint", changes.length ? `${count(changes.length, "change")} from ` : "Nothing: it agrees with ", against, "."),
    changes.length > 0 && h("ul", { tabindex: 0, "aria-label": "Changes" }, changes.slice(0, SHOWN_CHANGES).map(line).map(([what, ...parts]) =>
      h("li", h("span.hint", what), h("span", parts.map((part) => part && [part, " "])))),
    changes.length > SHOWN_CHANGES && h("li.line.hint", `and ${count(changes.length - SHOWN_CHANGES, "other")}`)),
  ];
}
