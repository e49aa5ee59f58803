// Lets a person look at tagged documents, correct any of their stages, save, and see the output.
//
//   const bench = workbench(session, [message], { scope: "files", onselect, onchange });
//   fill(place, bench.element);
//   bench.show(signal);   // each time it comes on screen; it takes the keys until `signal` aborts
//
// A message is a tagged message, one of its `stages`, or just `{task, text}`; all have one task. Editing starts
// from the standing corrections. Unsaved edits are kept under `scope`, and come back with the same messages.
// Offsets here count code points of a document's whole text, and `document` is a message's number.
//
//   editing                  Opens the editor at once.
//   onchange(tagged, parts)  At first and after edits: the tagged messages as the screen has them, and their stages.
//   onselect(place)          The selection moved: `{document, start, end, label, part}`.
//   onsave(receipts)         Everything that was checked has been saved.
//   onlook()                 The fields are shown, and not the editor.
//
//   bench.select(place)      Selects `{document, start, end}`, in the editor if it is open.
//   bench.correct(place)     Opens the editor: on the innermost stage there, or with no place on the first.
//   bench.refresh()          Tags again, after a correction that was saved elsewhere.
//   bench.request()          A body for POST /v1/preview?format=…, which writes what the screen shows.
import { withdraw } from "./api.js";
import { fill, h } from "./dom.js";
import { keyOf } from "./draft.js";
import { editor, listen } from "./editor.js";
import { Edits } from "./edits.js";
import { fromWhole, toWhole } from "./offsets.js";
import { outputCard } from "./output.js";
import { partsList } from "./parts.js";
import { fieldsOf } from "./result.js";
import { FULL } from "./shelf.js";
import { valuesOf } from "./values.js";
import { badge, button, card, empty, notices } from "./widgets.js";
import { capital, count, moment } from "./wording.js";
import { overlap } from "./words.js";

const PAUSE_MS = 250;
const PART_KEYS = [["Previous or next part", "[", "]"], ["Mark as checked, and go on", "Shift", "Enter"]];

export function workbench(session, messages, { scope = "workbench", editing = false, onchange, onselect, onsave, onlook } = {}) {
  const edits = new Edits(session, messages, scope);
  const { labels, formats } = session.tasks[messages[0].task];
  const [stage, values, notice, list] = [h(""), h(".stack"), notices(), partsList(openPart)];
  const output = outputCard(formats, refresh);
  const [saveText, discardButton] = [h("span"), button("Discard edits", discard, { kind: "quiet" })];
  let open, part, fields, chosen, latest, pause, isSaving;

  /** Resolves once the parts are up to date, or to the error that prevents it. */
  function refresh() {
    clearTimeout(pause);
    output.outdate();
    const own = (latest = edits.preview(output.format).catch((error) => error).then((reply) => {
      if (own !== latest) return latest ?? refresh();
      if (reply instanceof Error) return failed(reply);
      const isSame = JSON.stringify(reply.tagged) === JSON.stringify(edits.tagged);
      Object.assign(edits, { tagged: reply.tagged, parts: reply.parts });
      output.show(reply.output, reply.output_error);
      if (!isSame) fill(values, valuesOf(reply.tagged.length > 1 ? { items: reply.tagged } : reply.tagged[0]));
      if (open) showState();
      else if (editing) correct();
      else if (!(isSame && fields)) look();
      onchange?.(reply.tagged, reply.parts);
    }));
    return own;
  }

  function refreshSoon() {
    clearTimeout(pause);
    output.outdate();
    [latest, pause] = [null, setTimeout(refresh, PAUSE_MS)];
  }

  function failed(error) {
    output.show(null, error.message);
    if (!edits.tagged.length) fill(stage, h(".card", empty("This cannot be shown", error.message, button("Try again", refresh))));
    return error;
  }

  function look() {
    const { tagged, parts, checked } = edits;
    const hadFocus = stage.contains(document.activeElement) && !document.activeElement.dataset.key;
    [open, chosen] = [null, null];
    fields = fieldsOf(tagged, labels, (document, span) => {
      chosen = { ...span, document };
      onselect?.(chosen);
    });
    const found = count(tagged.reduce((sum, each) => sum + each.spans.length, 0), "field");
    const about = h("span.hint", tagged.length > 1 && `${count(tagged.length, "document")}, `, `${found}, model `, h("code", tagged[0].model));
    const state = checked.length ? badge("Unsaved edits", "warn") : parts.some((each) => each.standing) && badge("Corrected", "good");
    const start = button("Correct this", (event) => correct(chosen, event.detail === 0));
    fill(stage, h(".columns", h(".stack", card("Fields", [about, state, start], fields.element), output.element, values),
      h("aside.beside", card("Why", null, fields.why))));
    if (hadFocus) start.focus({ preventScroll: true });
    onlook?.();
  }

  /** The innermost part that has a field at the place, or else that holds it. */
  function partAt({ document = 0, start, end, label }) {
    const around = edits.parts.filter((each) => each.document === document && each.start <= start && start < each.end);
    const hasField = (each) => each.spans.some((span) => span.label === label && overlap(toWhole(each, span), { start, end }));
    return around.findLast(hasField) ?? around.at(-1);
  }

  function correct(place, isHasty) {
    if (!edits.parts.length) return void (editing = true);
    editing = false;
    notice.clear();
    const found = (place && partAt(place)) ?? edits.parts.find((each) => edits.draftOf(each)?.isChecked) ?? edits.parts[0];
    openPart(edits.parts.indexOf(found), isHasty);
    open.element.querySelector(".card").scrollIntoView({ block: "nearest" });
    if (place) open.select(fromWhole(part, place));
  }

  function openPart(n, isHasty = false) {
    if (!edits.parts[n]) return;
    edits.openPart((part = edits.parts[n]));
    const { task, standing } = part;
    const [draft, hasParts] = [edits.open, edits.parts.length > 1 || session.tasks[task].has_stages];
    open = editor(draft, session.tasks[task].own_labels, {
      isHasty,
      about: [h("h2", capital(task)), h("span.hint", standing?.revision === draft.basedOn
        ? `From the correction by ${standing.author}, ${moment(standing.timestamp)}` : "Check every field here before you save.")],
      actions: [h("button.primary", { type: "button", onclick: (event) => event.detail < 2 && save() }, saveText, h("kbd", { "aria-hidden": "true" }, "Enter")),
        hasParts && h("label.line", h("input", { type: "checkbox", onchange: (event) => check(event.target.checked) }), "Checked"),
        button("Undo", () => open.press("Ctrl+z"), { keys: "Ctrl Z" }), button("Close", close, { keys: "Esc" }), discardButton],
      below: [output.element, values],
      beside: hasParts && card("Parts", h("span.hint", "Only those edited or checked are saved"), list.element),
      help: hasParts ? PART_KEYS : [],
      onedit: () => (changed(), refreshSoon()),
      onselect: (range) => onselect?.({ ...range, ...toWhole(part, range), document: part.document, part }),
    });
    fields = null;
    fill(stage, open.element);
    showState();
    open.show();
    refreshSoon();
  }

  /** Where the open part stands in the list, which edits may have changed. */
  function position() {
    const same = edits.parts.filter((each) => each.document === part.document && keyOf(each) === keyOf(part));
    return edits.parts.indexOf(same.find((each) => each.start === part.start) ?? same[0]);
  }

  function showState() {
    const [many, box] = [edits.checked.length, stage.querySelector(".actions input")];
    saveText.textContent = many > 1 ? `Save ${count(many, "correction")}` : "Save correction";
    discardButton.hidden = !many;
    if (box) [box.checked, box.disabled] = [open.draft.isChecked, open.draft.isEdited];
    list.show(edits.parts, position(), edits.draftOf);
  }

  function changed() {
    if (!edits.keep()) notice.failed(FULL);
    showState();
  }

  function check(isChecked) {
    open.draft.isChecked = isChecked;
    changed();
    open.show();
  }

  function close() {
    edits.open = null;
    look();
    refresh();
  }

  /** Puts drafts back, after they were discarded or their save was withdrawn. */
  async function restore(drafts) {
    edits.adopt(drafts);
    edits.keep();
    edits.open = open = fields = null;
    await refresh();
  }

  function discard() {
    const drafts = edits.checked;
    edits.discard();
    close();
    notice.done("The edits are discarded.", button("Undo", () => (notice.clear(), restore(drafts)), { kind: "quiet" }));
  }

  async function save() {
    if (isSaving || !open?.isSeen()) return;
    isSaving = true;
    stage.ariaBusy = "true";
    notice.clear();
    if (!edits.checked.length) check(true);
    try {
      // Which parts there are follows from the edits, so the last of them must have been previewed.
      const trouble = await (latest ?? refresh()) && await refresh();
      if (trouble) throw trouble;
      await report(await edits.save());
    } catch (error) {
      notice.failed(new Error(`Not saved. ${error.message} Your edits are kept: save again.`));
    }
    isSaving = false;
    stage.ariaBusy = "false";
  }

  async function report(outcomes) {
    const [saved, refused] = [outcomes.filter((each) => each.receipt), outcomes.find((each) => each.error)];
    await refresh();
    if (refused) {
      openPart(edits.parts.findIndex((each) => edits.draftOf(each) === refused.draft));
      const others = saved.length ? `${count(saved.length, "correction")} saved, but not this one.` : "Not saved.";
      return notice.failed(new Error(`${others} ${refused.error.message}`));
    }
    const undo = async () => {
      notice.clear();
      try {
        await Promise.all(saved.map((each) => withdraw(each.receipt)));
        await restore(saved.map((each) => each.draft));
        notice.done("The save is withdrawn. Its edits are back, unsaved.");
      } catch (error) {
        notice.failed(error);
      }
    };
    if (!edits.open) look();
    notice.done(`${saved.length > 1 ? count(saved.length, "correction") : "Correction"} saved, for the next retraining.`,
      h("a", { href: "#models" }, "See the models"), button("Undo", undo, { kind: "quiet" }));
    onsave?.(saved.map((each) => each.receipt));
  }

  function select(place) {
    const { document = 0, start, end } = place;
    if (open) return part.document === document && part.start <= start && end <= part.end && !place.label
      ? open.select(fromWhole(part, place)) : correct(place);
    const n = edits.tagged[document]?.spans.findIndex((span) => overlap(span, place));
    if (n >= 0) fields.choose(document, n);
  }

  const step = (by) => () => openPart(position() + by);
  const commands = { Enter: save, Escape: close, "[": step(-1), "]": step(1), "Shift+Enter": () => (check(true), step(1)()) };
  editing ||= edits.shelf.entries.has(edits.key);
  fill(stage, h(".card", empty("Tagging…")));
  refresh();
  return {
    element: h(".stack.workbench", notice.element, stage),
    show(signal) {
      open?.show();
      listen(() => (isSaving ? null : open), () => (open && !isSaving ? commands : {}), signal);
    },
    select,
    correct,
    refresh,
    request: () => edits.request,
  };
}
