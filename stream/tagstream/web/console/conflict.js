// Shows how a draft differs from a correction that came first, and lets the person choose.
import { h } from "./dom.js";
import { without } from "./draft.js";
import { hueOf } from "./labels.js";
import { button } from "./widgets.js";
import { count, moment } from "./wording.js";

const SHOWN = 12;

/** `settle` is given the spans to go on with. */
export function conflictOf(draft, labels, settle) {
  const { author, timestamp } = draft.conflict;
  const side = (title, spans) => h("", h("h4", title), h("ul",
    spans.slice(0, SHOWN).map(({ start, end, label }) =>
      h("li", h("span.chip", { "--hue": hueOf(labels, label) }, label), h("bdi", draft.item.text.slice(start, end)))),
    spans.length > SHOWN && h("li.hint", `and ${count(spans.length - SHOWN, "other")}`),
    !spans.length && h("li.hint", "Nothing")));
  return h(".conflict", { role: "group", "aria-label": "Conflict" },
    h("h3", `Corrected by ${author} since you opened it`),
    h("p.hint", `Theirs was saved on ${moment(timestamp)}. Choose what to go on with, check it, and save again.`),
    h(".sides", side("Only in theirs", without(draft.theirs, draft.spans)), side("Only in yours", without(draft.spans, draft.theirs))),
    h(".line", button("Add my edits to theirs", () => settle(draft.combined), { kind: "primary" }),
      button("Use theirs", () => settle(draft.theirs)), button("Keep mine", () => settle(draft.spans))));
}
