// The parts that several views share.
import { fill, h } from "./dom.js";

export const heading = (title, about, ...controls) => h(".heading", h("", h("h1", title), h("p", about)), controls);

export const card = (title, controls, ...body) => h("section.card", h(".bar", h("h2", title), controls), body);

export const empty = (title, advice, ...actions) => h(".empty", h("strong", title), h("p", advice), actions);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const button = (text, onclick, { kind = "plain", keys, ...attributes } = {}) =>
  h(`button.${kind}`, { type: "button", "data-key": text, onclick, ...attributes }, text,
    keys && h("kbd", { "aria-hidden": "true" }, keys));

export const table = (columns, rows) =>
  h(".scrolls", h("table",
    h("thead", h("tr", columns.map((column) => h("th", column)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))))));

/** One of a few options. */
export const choice = (name, options, chosen, choose, describe = String) =>
  h(".choice", { role: "group", "aria-label": name }, options.map((option) =>
    button(describe(option), () => choose(option), { "aria-pressed": String(option === chosen) })));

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
