// The documents that this tab has claimed. The page moves on at once; requests follow, in order.
import { call, withdraw } from "./api.js";
import { Draft } from "./draft.js";

const CLAIMED_AT_ONCE = 2;
const REMEMBERED = 90;
const SEAT = "tagstream.seat";

// Stored only while the page is away: a reload keeps its claims, but a duplicated tab gets its own.
const seat = sessionStorage.getItem(SEAT) ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
sessionStorage.removeItem(SEAT);
addEventListener("pagehide", () => sessionStorage.setItem(SEAT, seat));
addEventListener("pageshow", () => sessionStorage.removeItem(SEAT));

const reference = ({ item: { task, id } }) => ({ task, id });

export class Claims {
  /** The first is on the screen. */
  drafts = [];
  /** `{draft, accepted, receipt, undoing}`, oldest first. */
  done = [];
  task = null;
  accepted = 0;
  /** Whether the server had nothing more to hand out. */
  exhausted = false;
  #requests = Promise.resolve();
  #unsaved = 0;

  constructor(changed, failed) {
    Object.assign(this, { changed, failed });
    addEventListener("beforeunload", (event) => this.#unsaved && event.preventDefault());
  }

  /** Resolves to whether the server answered. */
  refill() {
    return this.#send(async () => {
      // What is done is listed too: with a broker, the queue hears of a correction only after the trainer.
      while (this.drafts.length < CLAIMED_AT_ONCE) {
        const { task } = this;
        const besides = [...this.drafts, ...this.done.map((each) => each.draft)].map(reference).slice(0, 100);
        const { item } = await call("review/claim", { seat, task, besides });
        if (task !== this.task) continue;
        this.exhausted = !item;
        if (!item) break;
        this.drafts.push(new Draft(item));
        this.changed();
      }
    });
  }

  choose(task) {
    Object.assign(this, { task, drafts: [], exhausted: false });
    this.changed();
    this.refill();
  }

  /** Accepts or skips the first document. If that fails, it comes back with its edits. */
  finish(accepted) {
    const entry = { draft: this.drafts.shift(), accepted };
    this.done = [...this.done.slice(1 - REMEMBERED), entry];
    this.#unsaved += 1;
    this.changed();
    this.#send(async () => {
      try {
        if (accepted) entry.receipt = await call("feedback", entry.draft.feedback);
        else await call("review/skip", { seat, ...reference(entry.draft) }).catch(unlessGone);
        this.accepted += accepted;
      } catch (error) {
        this.#takeBack(entry);
        throw new Error(`Not ${accepted ? "saved" : "skipped"}, so the document is back. ${error.message}`);
      } finally {
        this.#unsaved -= 1;
      }
    }).then((sent) => sent && this.refill());
  }

  undo() {
    const entry = this.done.findLast((each) => !each.undoing);
    if (!entry) return;
    entry.undoing = true;
    this.#send(async () => {
      if (!this.done.includes(entry)) return; // it was not saved, and is back already
      if (entry.receipt) {
        await withdraw(entry.receipt);
        this.accepted -= 1;
      }
      this.#takeBack(entry);
      await this.#hold(entry.draft);
    }).then(() => (entry.undoing = false));
  }

  /** Claims lapse after ten minutes, and a long document may take longer. */
  renew() {
    return this.#send(() => Promise.all(this.drafts.map((draft) => this.#hold(draft))));
  }

  async #hold(draft) {
    try {
      await call("review/hold", { seat, ...reference(draft) });
    } catch (error) {
      if ([404, 409].includes(error.status)) this.drafts = this.drafts.filter((each) => each !== draft);
      throw error;
    }
  }

  #takeBack(entry) {
    this.done = this.done.filter((each) => each !== entry);
    this.drafts.unshift(entry.draft);
  }

  #send(step) {
    this.#requests = this.#requests
      .then(step)
      .then(() => true, (error) => (this.failed(error), false))
      .finally(this.changed);
    return this.#requests;
  }
}

function unlessGone(error) {
  if (error.status !== 404) throw error;
}
