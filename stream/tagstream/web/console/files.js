import { fill, h } from "./dom.js";
import { Dropped, written } from "./dropped.js";
import { formatName } from "./output.js";
import { reader, SCOPE } from "./reader.js";
import { shelf } from "./shelf.js";
import { download, dropZone } from "./transfer.js";
import { badge, button, heading, notices } from "./widgets.js";
import { capital, count } from "./wording.js";

const AT_ONCE = 2;
const SHOWN = 25;
const AUTOMATIC = "";

const menu = (name, options, chosen, choose, describe, key = name) =>
  h("select", { "aria-label": name, "data-key": key, onchange: (event) => choose(options[event.target.selectedIndex]) },
    options.map((option) => h("option", { selected: option === chosen }, describe(option))));

export function filesView(session) {
  const [picker, rows, pager, stage] = [h("label.line"), h("ul.files"), h(".line.pager"), h("")];
  const [summary, formatMenu, downloads] = [h(".line"), h(""), h(".line")];
  const [notice, spoken] = [notices(), h(".unseen", { role: "status" })];
  const zone = dropZone("or drop them here: PDF, Word, CSV, Excel, HTML or text, several at once", add);
  const list = h("section.card", h(".bar", summary, h(".push", formatMenu, downloads)), rows);
  let files = [...shelf(SCOPE).entries.values()].filter(({ documents }) => documents[0].task in session.tasks).map(restored);
  let [chosenTask, format, running] = [AUTOMATIC, "xml", 0];
  let current, first, showing, reading;

  /** A reload loses the files, but not the documents that have unsaved edits. */
  function restored({ documents }) {
    const file = new Dropped({ name: `${documents[0].id ?? documents[0].text.slice(0, 30)}` }, documents[0].task);
    return Object.assign(file, { state: "done", documents, isRestored: true });
  }

  /** A paper suits a task that takes whole documents apart, if the current one takes a line at a time. */
  function taskFor({ name }) {
    const isWhole = (task) => session.tasks[task].split === "none";
    if (chosenTask || isWhole(session.task) || !/\.(pdf|docx)$/i.test(name)) return chosenTask || session.task;
    const withItems = Object.entries(session.tasks).filter(([task, each]) => isWhole(task) && `${each.labels}` !== `${each.own_labels}`);
    return withItems[0]?.[0] ?? session.task;
  }

  function add(given) {
    notice.clear();
    files.push(...given.map((file) => new Dropped(file, taskFor(file))));
    work();
  }

  function again(old, task, textColumn) {
    old.isRemoved = true;
    files[files.indexOf(old)] = new Dropped(old.file, task, textColumn);
    if (old === current) open(null);
    work();
  }

  function remove(file) {
    const at = files.indexOf(file);
    file.isRemoved = true;
    files.splice(at, 1);
    if (file === current) open(files.find((each) => each.state === "done"));
    render();
    ((rows.children[at] ?? rows.lastChild ?? zone.element).querySelector("button")).focus();
  }

  function work() {
    for (let next; running < AT_ONCE && (next = files.find((each) => each.state === "waiting"));) run(next);
    render();
  }

  async function run(file) {
    running++;
    await file.run(render);
    running--;
    fill(spoken, `${file.name}: ${file.error ?? "tagged"}`);
    if (!current && file.state === "done" && !file.isRemoved) open(file);
    work();
  }

  function open(file, from = 0) {
    [current, first] = [file, from];
    const documents = file?.documents.slice(from, from + SHOWN);
    if (file && !file.readers.has(from)) file.readers.set(from, reader(session, file.file, documents));
    const isOutdone = (each) => each.isRestored && file?.total && each.task === file.task && each.documents[0].text === documents[0].text;
    files = files.filter((each) => !isOutdone(each)); // the file is back, and its reader has the edits
    const turn = (name, to) => button(name, () => to >= 0 && to < file.documents.length && open(file, to),
      { "aria-disabled": String(to < 0 || to >= file.documents.length) });
    fill(pager, file?.documents.length > SHOWN && [
      h("span.hint", `Documents ${from + 1} to ${from + documents.length} of ${file.documents.length.toLocaleString("en")}`),
      turn("Previous", from - SHOWN), turn("Next", from + SHOWN)]);
    const formats = file && session.tasks[file.task].formats;
    if (file && !formats.includes(format)) format = formats[0];
    fill(formatMenu, file && menu("Format to download", formats, format, (each) => (format = each), formatName));
    fill(stage, file?.readers.get(from).element);
    render();
    listen();
  }

  function listen() {
    reading?.abort();
    reading = new AbortController();
    current?.readers.get(first).show(AbortSignal.any([showing, reading.signal]));
  }

  async function save(chosen) {
    notice.clear();
    const { task, name } = chosen[0];
    const stem = chosen.length > 1 ? task : name.replace(/\.\w+(\.gz)?$/, "");
    try {
      download(`${stem}.tagged${session.tasks[task].suffixes[format]}`, await written(chosen, format));
    } catch (error) {
      const advice = error.status === 413 && chosen.length > 1 ? "Together they are too long: download each file on its own." : error.message;
      notice.failed(new Error(`Not downloaded. ${advice}`));
    }
  }

  function stateOf(file, key) {
    const { state, documents, refusals, total } = file;
    if (file.isRestored) return [badge("Kept edits", "warn"), h("span.hint", "The file itself was not kept over the reload")];
    if (state === "done") {
      return [h("span.hint", `${count(documents.length, "document")}, ${count(file.fields, "field")}`),
        refusals.length > 0 && h("span.trouble", `${refusals.length} left out. ${refusals[0]}`)];
    }
    if (state !== "failed") {
      const value = state === "waiting" ? 0 : total > 1 && documents.length + refusals.length;
      return [h("progress", { max: total || 1, value, "aria-label": `Progress of ${file.name}` }), h("span.hint", capital(state))];
    }
    const column = /column/.test(file.error) && h("input", {
      "aria-label": `Text column of ${file.name}`, placeholder: "Text column", "data-key": `column ${key}`, value: file.typed,
      oninput: () => (file.typed = column.value),
      onkeydown: (event) => event.key === "Enter" && retry(),
    });
    const retry = () => again(file, file.task, file.typed ?? file.textColumn);
    return [h("span.trouble", capital(file.error)), column, button("Try again", retry, { kind: "quiet", "data-key": `again ${key}` })];
  }

  /** A row is made anew only if its file has changed, so that a menu stays open while others are tagged. */
  function row(file, key) {
    const version = [key, file.state, file.documents.length, file === current].join();
    if (file.version === version) return file.row;
    Object.assign(file, { version, row: file.row ?? h("li") }).row.ariaCurrent = file === current ? "true" : null;
    return fill(file.row,
      h("button.name", {
        type: "button", "data-key": "name", title: file.name, "aria-disabled": String(file.state !== "done"),
        onclick: () => file.state === "done" && open(file),
      }, h("bdi", file.name)),
      h(".line", stateOf(file, key)),
      file.isRestored ? h("span.hint", capital(file.task))
        : menu(`Task of ${file.name}`, Object.keys(session.tasks), file.task, (task) => again(file, task, file.textColumn), capital, "task"),
      button("Remove", (event) => event.detail < 2 && remove(file), { kind: "quiet", "aria-label": `Remove ${file.name}` }));
  }

  function render() {
    list.hidden = !files.length;
    zone.element.classList.toggle("alone", !files.length);
    const made = files.map(row);
    if (made.length !== rows.children.length || made.some((each, n) => each !== rows.children[n])) fill(rows, made);
    const [done, failed] = ["done", "failed"].map((state) => files.filter((each) => each.state === state));
    const alike = done.filter((each) => each.task === current?.task && (each === current || !each.isRestored));
    fill(summary, h("h2", count(files.length, "file")),
      h("span.hint", `${done.length} tagged${failed.length ? `, ${failed.length} failed` : ""}`));
    fill(downloads, current && button("Download", () => save([current]), { kind: "primary", title: current.name }),
      alike.length > 1 && button(`Download ${alike.length} as one`, () => save(alike), { "data-key": "all", title: `Every file tagged as ${current.task}` }));
  }

  const about = "Tag whole files, correct them beside their pages, and download the results.";
  return {
    element: h(".view.files-view", heading("Files", about, picker), zone.element, list, notice.element, spoken, pager, stage),
    show(signal) {
      showing = signal;
      fill(picker, h("span.hint", "Tag new files as"), menu("Tag new files as", [AUTOMATIC, ...Object.keys(session.tasks)], chosenTask,
        (task) => ((chosenTask = task), task && (session.task = task)), (task) => (task ? capital(task) : "Automatic")));
      zone.catchDrops(signal);
      if (current) listen();
      else open(files.find((each) => each.state === "done"));
    },
  };
}
