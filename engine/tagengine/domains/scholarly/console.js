// What the console shows of names and affiliations, and of a manuscript: its header, its authors' links and its references.
import { call, withdraw } from "../api.js";
import { fill, h } from "../dom.js";
import { toWhole } from "../offsets.js";
import { badge, button, card, notices } from "../widgets.js";
import { count } from "../wording.js";

// Shows a person's name on one line, and a string's affiliations without a heading.
export function simplified(value) {
  if (value.family || value.literal) return [value.family ?? value.literal, value.given, value.suffix].filter(Boolean).join(", ");
  return value.affiliations;
}

const nameOf = (author) => author.literal ?? [author.given, author.family, author.suffix].filter(Boolean).join(" ");

/** For the Files view. `tools` can `select` a range on the pages, `correct` it, and `refresh` the result. */
export function contents(task, tools) {
  if (task !== "manuscript") return null;
  const [notice, body] = [notices(), h(".outline", { onkeydown, onfocusin })];
  const correct = button("Correct", () => tools.correct(placeOf(chosen), true), { keys: "Enter" });
  const places = new WeakMap();
  const placeOf = (row) => row && { document: 0, ...places.get(row) };
  const rows = () => [...body.querySelectorAll(".row")];
  let shown, chosen, linking, saving;

  /** One row takes the Tab key, and the arrows move among them. */
  function choose(row) {
    if (chosen) [chosen.tabIndex, chosen.ariaCurrent] = [-1, null];
    chosen = row;
    if (row) [row.tabIndex, row.ariaCurrent] = [0, "true"];
  }

  function onfocusin({ target }) {
    if (!target.matches(".row") || target === chosen) return;
    choose(target);
    tools.select(places.get(target).whole);
  }

  function onkeydown(event) {
    const all = rows();
    const at = all.indexOf(event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, PageUp: at - 10, PageDown: at + 10, Home: 0, End: Infinity }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    all[Math.max(0, Math.min(to, all.length - 1))].focus();
  }

  /** `field` is where the editor opens. */
  function row(whole, field, ...content) {
    const { start, end, label } = field ?? whole;
    const element = h("button.row", {
      type: "button", tabindex: -1, "data-key": `row ${whole.start}`,
      onclick: ({ detail }) => (detail === 1 ? tools.select(whole) : tools.correct(placeOf(element), true)),
    }, content);
    places.set(element, { start, end, label, whole });
    return element;
  }

  function render() {
    const { tagged: { text, values, items }, fields, parts } = shown;
    const characters = [...text];
    const words = (start, end) => characters.slice(start, end).join("");
    const sorted = fields.toSorted((a, b) => a.start - b.start);
    const within = ({ start, end }) => sorted.filter((field) => start <= field.start && field.end <= end);
    const saved = new Set(parts.filter((part) => part.standing).map((part) => part.id));
    const itemRow = (item, n) => {
      const own = within(item);
      return h("li", row(item, own[0], h("span.number", n + 1), h("bdi",
        own.map((field, at) => [words(own[at - 1]?.end ?? item.start, field.start),
          h("span.field", { "--hue": field.hue, title: field.label, "data-start": field.start }, words(field.start, field.end))]),
        words(own.at(-1)?.end ?? item.start, item.end)), saved.has(item.id) && badge("Corrected", "good")));
    };
    const [affiliations, references] = ["affiliations", "citations"].map((name) => items.filter((item) => item.task === name));
    const header = parts.filter((part) => part.task === "header").flatMap(within)
      .filter((field) => field.label !== "authors" && !affiliations.some((item) => item.start <= field.start && field.start < item.end));
    const fieldRow = (field) => h("li", row(field, field,
      h("span.chip", { "--hue": field.hue }, field.label), h("bdi.short", words(field.start, field.end))));

    const authorRow = (author) => {
      const numbers = affiliations.flatMap((item, n) => (author.affiliations?.includes(item.id) ? n + 1 : []));
      const toggle = () => relink(author, linking?.start !== author.start);
      return h("li.author", row(author, { ...author, label: "authors" }, h("bdi", nameOf(author))),
        affiliations.length > 0 && button(numbers.length ? `Affiliation ${numbers.join(", ")}` : "No affiliation", toggle, {
          kind: "quiet", "data-key": `links ${author.start}`, "aria-expanded": String(linking?.start === author.start),
          "aria-description": `Change those of ${nameOf(author)}`,
        }),
        linking?.start === author.start && linksForm(author, affiliations, words));
    };
    /** `mend` opens the stage that finds the entries, at the chosen row if it is among them. */
    const section = (title, entries, action, stage, label) => {
      const mend = () => {
        const [own, part] = [entries.some((each) => each.contains(chosen)) && placeOf(chosen).whole, parts.find((each) => each.task === stage)];
        const span = part?.spans[0];
        const place = own ? { ...own, label: label ?? own.label } : span && { ...toWhole(part, span), label: span.label };
        tools.correct(place && { ...place, document: 0 }, true);
      };
      return [h(".line", h("h3", title), action && button(action, mend, { kind: "quiet" })),
        entries.length ? h("ul", entries) : h("p.hint", "None found.")];
    };
    const before = chosen?.dataset.key;
    fill(body,
      section("Header", header.toSorted((a, b) => (b.label === "title") - (a.label === "title")).map(fieldRow), "Correct the header", "header"),
      section(count(values.authors?.length ?? 0, "author"), (values.authors ?? []).map(authorRow)),
      section(count(affiliations.length, "affiliation"), affiliations.map(itemRow)),
      section(count(references.length, "reference"), references.map(itemRow), "Add, split or join", "reference-list", "reference"));
    choose(rows().find((each) => each.dataset.key === before) ?? rows()[0]);
  }

  /** Opens or closes an author's form. Its ticks are kept here, so that they outlast a refresh. */
  function relink({ start, affiliations = [] }, opens) {
    linking = opens ? { start, seen: affiliations, ticked: new Set(affiliations), attempt: Math.random() } : null;
    render();
    body.querySelector(opens ? "fieldset input" : `[data-key="links ${start}"]`)?.focus();
  }

  async function saveLinks(author) {
    const { start, seen, ticked, attempt } = linking;
    const same = (ids, others) => `${[...ids].sort()}` === `${[...others].sort()}`;
    try {
      const trouble = await tools.refresh();
      if (trouble) throw trouble;
      const { id, text, items, values } = shown.tagged;
      const now = values.authors?.find((each) => each.start === start)?.affiliations ?? [];
      if (!same(now, seen) && !same(now, ticked)) {
        if (linking) linking.seen = now;
        throw new Error("They were changed meanwhile, to those beside the name. Cancel keeps those. Yours are still ticked.");
      }
      const targets = items.filter((item) => ticked.has(item.id)).map((item) => (item.start + item.end) >> 1);
      const links = { spans: [], labels: [], corrected_links: [{ source: start, targets }] };
      const receipt = await call("feedback", { id, task, text, ...links, save_id: `${attempt}` });
      await tools.refresh();
      relink(author, false);
      const undo = () => withdraw(receipt).then(tools.refresh).then(() => notice.done("The change is withdrawn."), notice.failed);
      notice.done(`Saved the affiliations of ${nameOf(author)}, for this paper only.`, button("Undo", undo, { kind: "quiet" }));
    } catch (error) {
      notice.failed(new Error(`Not saved. ${error.message} Save again.`));
    }
  }

  function linksForm(author, affiliations, words) {
    const { ticked } = linking;
    const boxes = affiliations.map(({ id }) => h("input", {
      type: "checkbox", checked: ticked.has(id), "data-key": `tick ${id}`, onchange: () => ticked.delete(id) || ticked.add(id),
    }));
    const save = () => (saving ??= saveLinks(author).finally(() => (saving = null)));
    const keys = { Enter: save, Escape: () => relink(author, false) };
    const onkeydown = (event) => (event.key === "Escape" || event.target.matches("input")) && keys[event.key] && (event.preventDefault(), keys[event.key]());
    return h("fieldset", { onkeydown }, h("legend", `Affiliations of ${nameOf(author)}`),
      affiliations.map((item, n) => h("label", boxes[n], h("span.number", n + 1), h("bdi", words(item.start, item.end)))),
      h(".line", button("Save affiliations", save, { kind: "primary", keys: "Enter" }), button("Cancel", keys.Escape, { keys: "Esc" })));
  }

  fill(body, h("p.hint", "Tagging…"));
  return {
    element: h(".stack", notice.element, card("Header and references", [h("span.hint", "↑ ↓"), correct], body)),
    show(tagged, fields, parts) {
      shown = { tagged, fields, parts };
      render();
    },
    /** The row that holds the field, or else the next. */
    select({ start }) {
      const ranges = rows().map((each) => [each, places.get(each).whole]).sort(([, a], [, b]) => a.start - b.start);
      choose(ranges.find(([, range]) => start < range.end)?.[0] ?? chosen);
      const field = shown.fields.find((each) => each.start === start);
      if (chosen?.querySelector(`[data-start="${start}"]`)) Object.assign(places.get(chosen), field);
      chosen?.focus({ preventScroll: true });
      if (chosen) body.scrollTop += chosen.getBoundingClientRect().top - body.getBoundingClientRect().top - body.clientHeight / 3;
    },
    focus: () => chosen?.focus(),
  };
}
