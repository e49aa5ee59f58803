// The documents that this tab has claimed. The page moves on at once; requests follow, in order.
import { call, withdraw } from "./api.js";
import { Draft, keyOf, randomId } from "./draft.js";
import { save } from "./saving.js";
import { FULL, shelf } from "./shelf.js";

const CLAIMED_AT_ONCE = 2;
const REMEMBERED = 90;
const SEAT = "tagstream.seat";

// Stored only while the page is away: a reload keeps its claims, but a duplicated tab gets its own.
const seat = sessionStorage.getItem(SEAT) ?? randomId();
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
  #shelf = shelf("review");

  constructor(session, changed, failed) {
    Object.assign(this, { session, changed, failed });
    for (const [key, kept] of this.#shelf.entries) this.#shelf.entries.set(key, Draft.revived(kept));
    this.drafts = this.#kept();
  }

  /** Keeps a draft through a reload or a change of filter, for as long as it has unsaved work. */
  keep(draft, hasWork = draft.isEdited) {
    if (!this.#shelf.put(keyOf(draft.item), hasWork ? draft : null)) this.failed(FULL);
  }

  #kept() {
    const isOpen = (draft) => !this.done.some((each) => each.draft === draft);
    return [...this.#shelf.entries.values()].filter((draft) => [null, draft.item.task].includes(this.task) && isOpen(draft));
  }

  /** Resolves to whether the server answered. */
  refill() {
    return this.#send(async () => {
      // What is done is listed too: another server may not have heard of its correction yet.
      while (this.drafts.length < CLAIMED_AT_ONCE) {
        const { task } = this;
        const besides = [...this.drafts, ...this.done.map((each) => each.draft)].map(reference).slice(0, 100);
        const { item } = await call("review/claim", { seat, task, besides });
        if (task !== this.task) continue;
        this.exhausted = !item;
        if (!item) break;
        this.drafts.push(new Draft(item, this.session.tasks[item.task]?.single));
        this.changed();
      }
    });
  }

  choose(task) {
    Object.assign(this, { task, exhausted: false });
    this.drafts = this.#kept();
    this.changed();
    this.renew();
    this.refill();
  }

  /** Accepts or skips the first document. If that fails, it comes back with its edits. */
  finish(accepted) {
    const entry = { draft: this.drafts.shift(), accepted };
    this.done = [...this.done.slice(1 - REMEMBERED), entry];
    const { draft } = entry;
    if (accepted) draft.prepareSave();
    this.keep(draft, accepted || draft.isEdited);
    this.changed();
    this.#send(async () => {
      try {
        if (accepted) entry.receipt = await saved(draft);
        else await call("review/skip", { seat, ...reference(draft) }).catch(unlessGone);
        this.accepted += accepted;
        this.keep(draft, false);
      } catch (error) {
        this.#reopen(entry);
        throw new Error(`Not ${accepted ? "saved" : "skipped"}, so the document is back. ${error.message}`);
      }
    }).then((sent) => sent && this.refill());
  }

  /** Takes back the last acceptance or skip. */
  takeBack() {
    const entry = this.done.findLast((each) => !each.undoing);
    if (!entry) return;
    entry.undoing = true;
    this.#send(async () => {
      if (!this.done.includes(entry)) return; // it was not saved, and is back already
      if (entry.receipt) {
        await withdraw(entry.receipt);
        entry.draft.forgetSave();
        this.accepted -= 1;
      }
      this.#reopen(entry);
      await this.#hold(entry.draft);
    }).then(() => (entry.undoing = false));
  }

  /** Claims lapse after ten minutes, and a long document may take longer. */
  renew() {
    return this.#send(() => Promise.all(this.drafts.map((draft) => this.#hold(draft))));
  }

  /** A lost claim never takes away the document on screen, or edits: a save finds out whether there is a conflict. */
  async #hold(draft) {
    try {
      await call("review/hold", { seat, ...reference(draft) });
    } catch (error) {
      if (![404, 409].includes(error.status)) throw error;
      if (!draft.isEdited) this.drafts = this.drafts.filter((each, n) => each !== draft || !n);
    }
  }

  #reopen(entry) {
    this.done = this.done.filter((each) => each !== entry);
    this.drafts.unshift(entry.draft);
    this.keep(entry.draft, entry.draft.isEdited || (entry.accepted && !entry.receipt));
  }

  #send(step) {
    this.#requests = this.#requests
      .then(step)
      .then(() => true, (error) => (this.failed(error), false))
      .finally(this.changed);
    return this.#requests;
  }
}

async function saved(draft) {
  const [outcome] = await save([draft]);
  if (outcome instanceof Error) throw outcome;
  return outcome;
}

function unlessGone(error) {
  if (error.status !== 404) throw error;
}
