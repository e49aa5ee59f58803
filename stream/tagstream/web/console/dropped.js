// A dropped file on its way through the server: read, tagged a batch at a time, and written. It knows nothing of the page.
import { call, fetchBlob } from "./api.js";

const BATCH_DOCUMENTS = 200;
const BATCH_CHARACTERS = 200_000;
const MAX_FILE_BYTES = 64 * 2 ** 20;

function* batches(documents) {
  let [batch, characters] = [[], 0];
  for (const document of documents) {
    batch.push(document);
    characters += document.text.length;
    if (batch.length < BATCH_DOCUMENTS && characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length) yield batch;
}

export class Dropped {
  /** "waiting", "reading", "tagging", "done" or "failed". */
  state = "waiting";
  /** Those that were tagged. */
  documents = [];
  /** Why each of the others was not. */
  refusals = [];
  total = 0;
  fields = 0;
  /** A reader for each part of the file that was opened. Each has its own unsaved edits. */
  readers = new Map();

  constructor(file, task, textColumn = "") {
    Object.assign(this, { file, name: file.name, task, textColumn });
  }

  /** `changed` hears of each step. Setting `isRemoved` stops it. */
  async run(changed) {
    const step = (state) => ((this.state = state), changed());
    try {
      step("reading");
      const documents = await this.#read();
      this.total = documents.length;
      for (const batch of batches(documents)) {
        if (this.isRemoved) return;
        step("tagging");
        for (const [n, reply] of (await call("tag", batch)).entries()) {
          const number = this.documents.length + this.refusals.length + 1;
          if (reply.spans) this.documents.push(batch[n]);
          else this.refusals.push(`Document ${number}: ${reply.detail}`);
          this.fields += reply.spans?.length ?? 0;
        }
      }
      if (!this.documents.length) throw new Error(this.refusals[0]);
      step("done");
    } catch (error) {
      this.error = error.message.replace(`${this.name}: `, "").replace(`${this.name}, `, "").replace("with --text-column", "here");
      step("failed");
    }
  }

  async #read() {
    const { file, name, task, textColumn } = this;
    if (file.size > MAX_FILE_BYTES) throw new Error("A file may have 64 MiB here. Divide it, or give it to `tagstream tag`.");
    await file.slice(0, 1).text().catch(() => {
      throw new Error("This is a folder, or it has changed or moved. Choose the files again.");
    });
    const read = await call(`files?${new URLSearchParams({ task, name, text_column: textColumn })}`, file);
    this.isTable = read.is_table;
    return read.documents.map((each) => ({ ...each, task }));
  }
}

/** One output for files of one task, with the corrections that stand and the edits on the screen. */
export function written(files, format) {
  const readers = files.flatMap((each) => [...each.readers.values()]);
  return fetchBlob(`preview?format=${format}`, {
    documents: files.flatMap((each) => each.documents),
    edits: readers.flatMap((each) => each.request().edits),
    is_table: files.every((each) => each.isTable),
  });
}
