// The list of what can be corrected on its own: each document, and each stage within it.
import { h, patch } from "./dom.js";
import { DOUBTFUL } from "./highlight.js";
import { badge } from "./widgets.js";
import { capital } from "./wording.js";

const ALWAYS_SHOWN = 2;
const OPENING = 90;

/** Deeper parts are listed only while they, or the part that holds them, are open. */
function listed(parts, open) {
  const holders = [];
  parts.forEach((part, n) => holders.push(part.depth > ALWAYS_SHOWN ? holders.at(-1) : n));
  return [...parts.keys()].filter((n) => holders[n] === n || holders[n] === holders[open]);
}

function stateOf(part, draft) {
  if (draft?.conflict) return badge("Conflict", "bad");
  if (draft?.isEdited) return badge("Edited", "accent");
  if (draft?.isChecked) return badge("Checked", "good");
  if (part.standing) return badge("Saved");
  return part.spans.some((span) => span.confidence < DOUBTFUL) && badge("Doubtful", "warn");
}

export function partsList(choose) {
  const list = h("ul.parts", { onclick: (event) => {
    const row = event.target.closest("button");
    if (row) choose(Number(row.value));
  } });
  let shown;

  function show(parts, open, draftOf) {
    patch(list, listed(parts, open).map((n) => h("li", { "--depth": parts[n].depth },
      h("button", { type: "button", value: n, tabindex: n === open ? 0 : -1, "aria-current": n === open && "true" },
        h("strong", capital(parts[n].task)), stateOf(parts[n], draftOf(parts[n])),
        h("bdi", parts[n].text.trimStart().slice(0, OPENING))))));
    const row = list.querySelector("[aria-current]");
    if (open !== shown && row && list.isConnected) list.scrollTop = row.offsetTop - list.clientHeight / 3;
    shown = open;
  }

  return { element: list, show };
}
