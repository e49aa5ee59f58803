// Some documents of a file: a PDF's pages, beside their contents or the editor. A selection on one side shows on the other.
import { fill, h } from "./dom.js";
import { domains } from "./domains.js";
import { hueOf } from "./labels.js";
import { toWhole } from "./offsets.js";
import { pdfPages } from "./pdf-pages.js";
import { badge, choice } from "./widgets.js";
import { workbench } from "./workbench.js";

export const SCOPE = "files";
const SIDES = ["Contents", "Text and output"];

/** A message's own spans, and those of its other stages that lie outside them, such as a title among its items. */
function fieldsOf(tagged, parts, tasks) {
  const hue = (task, label) => hueOf(tasks[task].own_labels, label);
  return tagged.flatMap(({ task, text, spans, items }, document) => {
    const [taken, fields] = [new Uint8Array(text.length), []];
    const add = ({ start, end }, label, owner) => {
      if (taken.subarray(start, end).includes(1)) return;
      taken.fill(1, start, end);
      fields.push({ document, start, end, label, hue: hue(owner, label) });
    };
    for (const span of spans) add(span, span.label, items?.findLast((item) => item.start <= span.start).task ?? task);
    for (const part of parts.filter((each) => each.document === document && each.depth)) {
      for (const span of part.spans) add(toWhole(part, span), span.label, part.task);
    }
    return fields;
  });
}

export function reader(session, file, documents) {
  const isPdf = file instanceof Blob && documents.some((each) => each.text_layout?.some((stretch) => stretch.box));
  const pages = isPdf && pdfPages(file, documents, pick);
  const bench = workbench(session, documents, { scope: SCOPE, onchange, onselect: (place) => pages && pages.select(place), onlook });
  const [switcher, place] = [h(".line"), h(".contents")];
  const unsaved = badge("Unsaved edits", "warn");
  let pending;
  const side = h(".stack.reader-side", switcher, bench.element, place);
  const tools = { select: (range) => pages && pages.select({ document: 0, ...range }), correct: bench.correct, refresh: bench.refresh };
  const contents = documents.length === 1 && domains.map((domain) => domain.contents?.(documents[0].task, tools)).find(Boolean);

  function choose(name) {
    side.classList.toggle("outlined", name === SIDES[0]);
    fill(switcher, choice("Show", SIDES, name, choose), unsaved);
  }

  function onchange(tagged, parts) {
    const fields = fieldsOf(tagged, parts, session.tasks);
    if (pages) pages.mark(fields);
    pending = [tagged[0], fields, parts];
    if (!side.querySelector(".editing")) showContents(); // they are hidden meanwhile, and slow down typing
  }

  function showContents() {
    unsaved.hidden = !bench.request().edits.length;
    if (contents && pending) contents.show(...pending);
    pending = null;
  }

  function onlook() {
    showContents();
    if (contents && side.matches(".outlined") && document.activeElement === document.body) contents.focus();
  }

  function pick(field, isTwice) {
    pages.select(field);
    if (isTwice) bench.correct(field);
    else if (contents && place.checkVisibility()) contents.select(field);
    else bench.select(field);
  }

  unsaved.hidden = true;
  switcher.hidden = place.hidden = !contents;
  if (contents) {
    fill(place, contents.element);
    choose(SIDES[0]);
  }
  let wasShown = false;
  return {
    element: h(pages ? ".reader.paged" : ".reader", pages && pages.element, side),
    request: bench.request,
    show(signal) {
      if (wasShown) bench.refresh(); // a download would follow corrections and models that came meanwhile
      wasShown = true;
      bench.show(signal);
    },
  };
}
