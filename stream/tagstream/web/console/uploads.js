// Reads files into documents, shows what was found, and queues it to be labelled.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { dropZone } from "./transfer.js";
import { button, notices } from "./widgets.js";
import { count } from "./wording.js";

const PREVIEWED = 3;
const PREVIEW_LENGTH = 200;

export function uploader(session, added) {
  const [stage, notice] = [h(".stack"), notices()];
  const zone = dropZone("Or drop them here: text, CSV, Excel, JSON Lines, PDF or DOCX.", read);
  let [task, documents] = [session.task, []];

  function clear() {
    documents = [];
    fill(stage);
  }

  async function read(files) {
    const [into, problems] = [documents, []];
    notice.clear();
    for (const [n, file] of files.entries()) {
      fill(stage, h("p.hint", `Reading ${file.name}, ${n + 1} of ${files.length}…`));
      try {
        const reply = await call(`files?${new URLSearchParams({ task, name: file.name })}`, file);
        into.push(...reply.documents.filter(({ text }) => text.trim())
          .map(({ id, text, text_type, text_layout }) => ({ id, text, text_type, text_layout })));
      } catch (error) {
        problems.push(error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`);
      }
      if (into !== documents) return fill(stage); // another task was chosen meanwhile
    }
    if (problems.length) notice.failed({ message: `Left out: ${problems.join(" ")}` });
    fill(stage, documents.length > 0 && [
      h("ol", { "aria-label": "The first documents" }, documents.slice(0, PREVIEWED).map(({ text }) => h("li", text.slice(0, PREVIEW_LENGTH)))),
      h(".line", button(`Add ${count(documents.length, "document")}`, add, { kind: "primary" }), button("Cancel", cancel))]);
    stage.querySelector("button")?.focus();
  }

  function cancel() {
    clear();
    notice.clear();
    focus();
  }

  async function add() {
    try {
      const { sent, queued } = await call(`tasks/${encodeURIComponent(task)}/documents`, documents);
      clear();
      const others = sent > queued ? ` Left out as already queued, labelled or forgotten: ${sent - queued}.` : "";
      notice.done(`Added ${count(queued, "document")}.${others}`);
      await added();
    } catch (error) {
      notice.failed(error);
    }
  }

  /** What was read for one task is not added to another. */
  function follow() {
    if (task === (task = session.task)) return;
    clear();
    notice.clear();
  }

  const focus = () => zone.element.querySelector("button").focus();
  return { element: h(".upload.padded.stack", zone.element, notice.element, stage), catchDrops: zone.catchDrops, clearNotice: notice.clear, follow, focus };
}
