// A task's decisions, newest first, with the figures that the gate went by.
import { h } from "./dom.js";
import { badge, card, empty, table } from "./widgets.js";
import { capital, count, duration, moment, signed } from "./wording.js";

const SHOWN = 6;
let isOpen = false;

const ACTIONS = {
  promote: ["Promoted", "good"],
  approve: ["Approved", "good"],
  publish: ["Published", "accent"],
  keep: ["Unchanged"],
  fail: ["Failed", "bad"],
  reject: ["Rejected", "bad"],
  refuse: ["Refused", "bad"],
  hold: ["Held for approval", "warn"],
  pin: ["Pinned", "warn"],
  unpin: ["Unpinned"],
  define: ["Task changed"],
  request: ["Retraining requested"],
};

const scores = (comparisons) => table(["Judged on", "Candidate F1", "Against", "Change"],
  comparisons.map(({ on, against, documents, candidate, incumbent }) =>
    [`${documents} ${on}`, candidate.toFixed(1), `${incumbent.toFixed(1)} (${against})`, signed(candidate - incumbent)]));

/** `restore` gives the control, if any, that brings a version back. */
export function historyOf(history, restore) {
  const entry = ({ action, by, reason, timestamp, model, group, corrections, comparisons, seconds }) => h("li",
    h(".line", badge(...(ACTIONS[action] ?? [capital(action)])), (model ?? group) && h("code", model ?? group),
      h("span.hint", [`by ${by}`, corrections && count(corrections, "correction"), seconds && duration(seconds)]
        .filter(Boolean).join(" · ")),
      h(".push", ["promote", "approve", "publish"].includes(action) && restore(model), h("time.hint", moment(timestamp)))),
    reason && h("p", reason),
    comparisons.length > 0 && scores(comparisons));
  const earlier = h("details.earlier", { open: isOpen, ontoggle: ({ target }) => (isOpen = target.open) },
    h("summary", { "data-key": "earlier" }, count(history.length - SHOWN, "earlier decision")),
    h("ol.history", history.slice(0, -SHOWN).toReversed().map(entry)));
  return card("History", null, history.length
    ? [h("ol.history", history.slice(-SHOWN).toReversed().map(entry)), history.length > SHOWN && earlier]
    : empty("No decisions yet", "The starting model is serving. Correct a few documents, and the trainer takes it from there.",
      h("a", { href: "#review" }, "Review documents")));
}
