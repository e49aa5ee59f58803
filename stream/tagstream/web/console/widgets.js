// The parts that several views share.
import { fill, h } from "./dom.js";
import { capital } from "./wording.js";

const MOST_BUTTONS = 7;

export const heading = (title, about, ...controls) => h(".heading", h("", h("h1", { tabindex: -1 }, title), h("p", about)), controls);

export const card = (title, controls, ...body) => h("section.card", h(".bar", h("h2", title), controls), body);

export const empty = (title, advice, ...actions) => h(".empty", h("strong", title), h("p", advice), actions);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** A handler that does nothing while its last call is still at work, so that a double click acts once. */
export function singly(handler) {
  let working = false;
  return async (...details) => {
    if (working) return;
    const outcome = handler(...details);
    working = outcome instanceof Promise;
    try {
      await outcome;
    } finally {
      working = false;
    }
  };
}

export const button = (text, onclick, { kind = "plain", keys, ...attributes } = {}) =>
  h(`button.${kind}`, { type: "button", "data-key": text, onclick: singly(onclick), ...attributes }, text,
    keys && h("kbd", { "aria-hidden": "true" }, keys));

export const table = (columns, rows) =>
  h(".scrolls", { tabindex: 0 }, h("table",
    h("thead", h("tr", columns.map((column) => h("th", column)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))))));

/** One of a few options. */
export const choice = (name, options, chosen, choose, describe = String) =>
  h(".choice", { role: "group", "aria-label": name }, options.map((option) =>
    button(describe(option), () => choose(option), { "aria-pressed": String(option === chosen) })));

/** Buttons for a few tasks, and a menu for more. */
export const taskPicker = (tasks, chosen, choose) => tasks.length <= MOST_BUTTONS
  ? choice("Task", tasks, chosen, choose, capital)
  : h("select", { "aria-label": "Task", "data-key": "Task", onchange: ({ target }) => choose(target.value) },
    tasks.map((task) => h("option", { value: task, selected: task === chosen }, capital(task))));

export const figure = (name, value, note) => h(".figure", h("span.hint", name), h("strong", value), h("span.hint", note));

/** A place for the outcome of the last action, which screen readers announce. */
export function notices() {
  const element = h(".notices", { role: "status" });
  return {
    element,
    clear: () => fill(element),
    done: (text, ...actions) => fill(element, h(".notice.good", h("span", text), actions)),
    failed: (error) => fill(element, h(".notice.bad", { role: "alert" }, error.message)),
  };
}
