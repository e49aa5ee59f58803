// The edits to some documents and their stages, and what the server makes of them. It knows nothing of the page.
import { call } from "./api.js";
import { Draft, keyOf } from "./draft.js";
import { save } from "./saving.js";
import { shelf } from "./shelf.js";

/** Of a tagged message or a stage, what it takes to tag it again. */
const asDocument = ({ id, task, text, meta, text_type, stated_values, text_layout, items, stages }) =>
  ({ id, task, text, meta, text_type, stated_values, text_layout: text_layout ?? (items && stages?.[0]?.text_layout) });

export class Edits {
  tagged = [];
  /** Each document and each of its stages, outer first, as /v1/preview gives them. */
  parts = [];
  /** The draft on the screen, if any. The preview takes it as it stands, edited or not. */
  open = null;
  #drafts = new Map();

  constructor(session, messages, scope) {
    Object.assign(this, { session, messages, shelf: shelf(scope), documents: messages.map(asDocument) });
    this.key = JSON.stringify(messages.map(keyOf));
    this.adopt(this.shelf.entries.get(this.key)?.drafts ?? []);
  }

  adopt(kept) {
    for (const each of JSON.parse(JSON.stringify(kept))) this.#drafts.set(keyOf(each.item), Draft.revived(each));
  }

  draftOf = (part) => this.#drafts.get(keyOf(part));

  openPart(part) {
    const item = { ...part, part_of: this.messages[part.document].part_of ?? part.part_of };
    this.open = this.draftOf(part) ?? new Draft(item, this.session.tasks[part.task]?.single);
    this.#drafts.set(keyOf(part), this.open);
  }

  /** The drafts that a save sends. One whose text an edit to an outer stage has changed is not among them. */
  get checked() {
    return [...new Set(this.parts.map(this.draftOf))].filter((draft) => draft?.isChecked);
  }

  get #touched() {
    return [...this.#drafts.values()].filter((draft) => draft.isChecked);
  }

  /** The body for /v1/preview. */
  get request() {
    const drafts = [...new Set([...this.#touched, this.open])].filter(Boolean);
    return { documents: this.documents, edits: drafts.map((draft) => draft.edit) };
  }

  /** Whether they would outlast a reload. */
  keep() {
    const drafts = this.#touched;
    return this.shelf.put(this.key, drafts.length ? { documents: this.documents, drafts } : null);
  }

  preview(output) {
    return call("preview", { ...this.request, output });
  }

  /** Resolves to `{draft, receipt}` for each that was saved, and `{draft, error}` for each that was not. */
  async save() {
    const drafts = this.checked;
    const sending = save(drafts);
    this.keep(); // with their save ids, in case the page goes before the reply comes
    const outcomes = (await sending).map((reply, n) => ({ draft: drafts[n], [reply instanceof Error ? "error" : "receipt"]: reply }));
    for (const { draft } of outcomes.filter((each) => each.receipt)) {
      this.#drafts.delete(keyOf(draft.item));
      draft.forgetSave();
    }
    if (!this.checked.length) this.discard();
    this.keep();
    return outcomes;
  }

  discard() {
    this.#drafts.clear();
    this.open = null;
    this.keep();
  }
}
