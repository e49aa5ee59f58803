// An admin's decisions, and the documents by which to judge a held group or a waiting model.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { highlighted } from "./highlight.js";
import { toUnits } from "./offsets.js";
import { button, card, empty } from "./widgets.js";
import { capital, count } from "./wording.js";

const DOUBLE_CLICK_MS = 500;
const SHOWN_AT_ONCE = 3;
const DONE = { pin: "Pinned.", unpin: "Unpinned. Retraining resumes.", retrain: "Retraining was requested.", approve: "Approved." };

/** Sends one decision at a time. One whose reply was lost is sent again under its key, so it acts once. */
export class Decider {
  #unanswered = {};
  #isBusy = false;

  constructor(session, notice, decided) {
    Object.assign(this, { session, notice, decided });
  }

  /** Only an admin sees it. */
  button(text, command, { version, ...options } = {}) {
    const { task, caller } = this.session;
    return caller.role === "admin" && button(text, () => this.#send(task, command, version), {
      "data-key": `${command} ${version ?? ""}`, "data-decides": true, "aria-disabled": String(this.#isBusy), ...options,
    });
  }

  async #send(task, command, version) {
    if (this.#isBusy) return;
    this.#busy(true);
    this.notice.clear();
    const what = JSON.stringify([task, command, version]);
    const key = this.#unanswered[what] ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    try {
      const { reason } = await call(`models/${encodeURIComponent(task)}/${command}`, { version, key });
      this.#unanswered = {};
      this.notice.done(reason || DONE[command]);
    } catch (error) {
      const isRefused = error.status < 500;
      this.#unanswered[what] = isRefused ? null : key;
      this.notice.failed(isRefused ? error : { message: `${error.message} It is safe to try again: it will be done only once.` });
    }
    await this.decided();
    if (document.activeElement === document.body) document.querySelector("main h1").focus({ preventScroll: true });
    // The second click of two may come after the reply, and land on a button that was not there before.
    setTimeout(() => this.#busy(false), DOUBLE_CLICK_MS);
  }

  #busy(isBusy) {
    this.#isBusy = isBusy;
    for (const each of this.#buttons()) each.ariaDisabled = String(isBusy);
  }

  #buttons = () => this.notice.element.parentElement.querySelectorAll("[data-decides]");
}

/** Gives a card for each thing that waits. Its documents are fetched once, and stay as the page is redrawn. */
export function pending(decider) {
  let made = new Map();
  return ({ task, live, labels, waiting, held, history }) => {
    const before = made;
    made = new Map();
    const waits = (title, name, summary, after, size) => {
      const key = JSON.stringify([task, live, name, size]);
      made.set(key, before.get(key) ?? comparison(task, name, labels, after));
      // A group's later holds only say that it still waits.
      const holds = history.filter((each) => each.action === "hold" && (each.group ?? each.model) === name);
      const why = holds.at(name === waiting ? -1 : 0)?.reason;
      const verdict = (command, kind) =>
        decider.button(capital(command), command, { version: name, kind, "aria-description": name });
      return card(title, [h("code", name), h(".push", verdict("reject", "plain"), verdict("approve", "primary"))],
        h(".verdict", h(".notice.warn", why ?? `${summary}.`), h("p.hint", after.advice)), made.get(key));
    };
    return [
      waiting && waits("A model waits for approval", waiting, "It is not live yet", {
        name: "the waiting model", advice: "Approving makes it live. Rejecting discards it, and withdraws the corrections that it added.",
      }),
      held.map(({ name, summary, corrections }) => waits("Held for a person", name, summary, {
        name: "the correction", advice: "Approving trains a model with these corrections, and makes it live. Rejecting withdraws them.",
      }, corrections)),
    ];
  };
}

function comparison(task, name, labels, after) {
  const element = h(".comparison");
  const side = (title, length, { start, text }, fields) => h(".side",
    h("span.hint", title),
    h("p.document", { dir: "auto" }, start > 0 && "… ",
      highlighted(text, toUnits(text, fields), labels, null, ({ changed }) => ({ "data-same": !changed })),
      start + [...text].length < length && " …"));
  const difference = ({ id, author, length, passages }) => h("li",
    h(".line", h("code.id", { title: id }, id), author && h("span.hint", `corrected by ${author}`)),
    passages.map((passage) => h(".sides",
      side("Before: the live model", length, passage, passage.before),
      side(`After: ${after.name}`, length, passage, passage.after))));

  function draw(preview, from) {
    const { compared, differing, documents } = preview;
    if (!differing) return fill(element, empty("No difference", `Before and after agree on the ${count(compared, "document")} compared.`));
    const turn = (text, to) => button(text, () => documents[to] && draw(preview, to), { "aria-disabled": String(!documents[to]) });
    const shown = documents.slice(from, from + SHOWN_AT_ONCE);
    fill(element,
      h(".line", h("span", { role: "status" }, `${differing} of ${count(compared, "document")} compared ${differing === 1 ? "differs" : "differ"}. `,
        h("span.hint", differing > shown.length && `Showing ${from + 1} to ${from + shown.length}. `, "Fields that stay the same are grey.")),
      documents.length > SHOWN_AT_ONCE && h(".push", turn("Previous", from - SHOWN_AT_ONCE), turn("Next", from + SHOWN_AT_ONCE))),
      h("ol", shown.map(difference)));
  }

  function load() {
    fill(element, empty("Comparing documents…"));
    call(`models/${encodeURIComponent(task)}/changes?${new URLSearchParams({ name })}`).then((preview) => draw(preview, 0),
      (error) => fill(element, empty("The documents cannot be shown", error.message, button("Try again", load))));
  }

  load();
  return element;
}
