// Lists, searches and filters corrections, with the chosen one beside the list.
import { call } from "./api.js";
import { correctionPanel, stateBadge } from "./correction.js";
import { fill, h } from "./dom.js";
import { badge, button, card, choice, empty, heading, notices, table } from "./widgets.js";
import { capital, count, moment, percent } from "./wording.js";

const PAGE = 25;
const TYPING_MS = 200;
const STEPS = { ArrowUp: -1, ArrowDown: 1, Home: -PAGE, End: PAGE };
const AGREEMENT = "Agreement is the F1 of exact fields, on texts and labels that someone else checked too. "
  + "A later reviewer usually starts from the earlier one’s work, so it can be higher than if they had worked apart.";

export function correctionsView(session) {
  const [states, rows, pager, people, said] = [h(""), h(""), h(".bar"), h(""), notices()];
  const fields = {
    search: h("input", { type: "search", maxlength: 200, autocomplete: "off", placeholder: "Words of the text, or an id", "aria-keyshortcuts": "/" }),
    task: h("select"),
    author: h("select"),
    from: h("input", { type: "date", max: "9999-12-31" }),
    to: h("input", { type: "date", max: "9999-12-31" }),
  };
  const [total, workbench] = [h("span.hint", { role: "status" }), h("", { hidden: true })];
  const panel = correctionPanel(session, { said, changed: reload, openEditor });
  // `cursors` leads to the page on screen, so that there is a way back.
  let [state, cursors, page, chosen, asked, typing] = ["", [""], null, null, 0, null];

  const form = h("form.filters", { role: "search", onsubmit: (event) => event.preventDefault(), oninput: filtered },
    Object.entries(fields).map(([name, field]) => {
      field.id = `corrections-${name}`;
      return h("", h("label.hint", { for: field.id }, capital(name)), field);
    }));
  const list = h("section.card", { "aria-label": "Corrections found" }, h(".bar", states), rows, pager);
  const browser = h(".stack", form, h(".browsing", list, panel.element),
    card("Reviewers", null, people, h("p.hint.footnote", AGREEMENT)));

  function filtered({ target }) {
    clearTimeout(typing);
    said.clear();
    if (target === fields.task) {
      if (target.value) session.task = target.value;
      loadReviewers();
    }
    typing = setTimeout(() => load([""]), target === fields.search ? TYPING_MS : 0);
  }

  async function load(path, keep = false) {
    const { search, task, author, from, to } = fields;
    const day = (field, time) => (field.value ? Math.max(0, new Date(`${field.value}T${time}`).getTime()) : "");
    const query = new URLSearchParams({
      task: task.value, author: author.value, state, limit: PAGE, cursor: path.at(-1),
      since: day(from, "00:00"), until: day(to, "23:59:59.999"),
    });
    const mine = ++asked;
    rows.ariaBusy = "true";
    // In a header, the words reach neither the browser's history nor a proxy's log.
    const headers = { "Tagstream-Search": encodeURIComponent(search.value.toWellFormed()) };
    const reply = await call(`feedback?${query}`, undefined, { headers }).catch((error) => { if (mine === asked) said.failed(error); });
    if (mine !== asked) return;
    rows.ariaBusy = null;
    if (!reply) return;
    if (!reply.corrections.length && path.length > 1) return load(path.slice(0, -1));
    [page, cursors] = [reply, path];
    if (!keep || !chosen) chosen = page.corrections[0]?.revision;
    render();
    if (!keep) rows.firstChild.scrollTop = 0;
    await panel.show(chosen);
  }

  function render() {
    const all = Object.values(page.states).reduce((sum, each) => sum + each);
    const name = (each) => `${capital(each || "all")} ${(page.states[each] ?? all).toLocaleString("en")}`;
    fill(states, choice("State", ["", ...Object.keys(page.states)], state, (each) => { state = each; load([""]); }, name));
    fill(rows, page.corrections.length ? h("ul.found", { onkeydown: move }, page.corrections.map(row)) : nothing(all));
    mark();
    fill(total, count(page.total, "correction"), (page.next || cursors.length > 1) && `, page ${cursors.length}`);
    // Not disabled outright, which would drop the focus at the last page.
    const turn = (text, path) => button(text, () => path && load(path), { "aria-disabled": String(!path) });
    fill(pager, total, h(".push", button("Refresh", () => reload(), { kind: "quiet" }),
      turn("Newer", cursors.length > 1 && cursors.slice(0, -1)), turn("Older", page.next && [...cursors, page.next])));
  }

  const row = ({ revision, excerpt, state, author, task, timestamp }) => h("li",
    h("button", { type: "button", "data-key": revision, onclick: () => choose(revision, true) },
      h("span.excerpt", { dir: "auto" }, withMatches(excerpt, fields.search.value)),
      h("span.line.hint", stateBadge(state), h("bdi", author), h("bdi", task), h("time.push", moment(timestamp)))));

  /** The list is one stop for Tab. */
  function mark() {
    const buttons = [...rows.querySelectorAll("li button")];
    const current = buttons.find((each) => each.dataset.key === chosen);
    for (const each of buttons) Object.assign(each, { ariaCurrent: each === current ? "true" : null, tabIndex: each === (current ?? buttons[0]) ? 0 : -1 });
    return current;
  }

  async function choose(revision, reveal) {
    chosen = revision;
    mark().focus();
    await panel.show(revision);
    if (reveal) panel.element.scrollIntoView({ block: "nearest" });
  }

  function move(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    const { corrections } = page;
    const at = corrections.findIndex((each) => each.revision === event.target.dataset.key) + STEPS[event.key];
    choose(corrections[Math.max(0, Math.min(at, corrections.length - 1))].revision);
  }

  function nothing(all) {
    if (all || Object.values(fields).some((field) => field.value)) {
      return empty("No correction matches", "Try fewer words, or other filters.", button("Clear the filters", () => {
        form.reset();
        state = "";
        fields.search.focus();
        return Promise.all([load([""]), loadReviewers()]);
      }));
    }
    return empty("No corrections yet", "Those made in Try, in Review or through the API appear here. With a broker, a trainer must read them first.");
  }

  async function loadReviewers() {
    const task = fields.task.value;
    const reviewers = await call(`reviewers?${new URLSearchParams({ task })}`).catch((error) => void said.failed(error));
    if (!reviewers || task !== fields.task.value) return;
    offer(fields.author, "Anyone", reviewers.map((each) => each.author).sort());
    fill(people, !reviewers.length ? empty("No reviewers yet", "Each author of a correction appears here.")
      : table(["Reviewer", "Corrections", "Texts shared", "Agreement"], reviewers.map(({ author, corrections, shared, agreement }) => [
        h(".line", h("bdi", author), author === session.caller.name && badge("you")),
        corrections.toLocaleString("en"),
        shared.toLocaleString("en"),
        agreement === null ? h("span.hint", shared ? "No fields to compare" : "No overlap")
          : h(".agreement", h("strong", percent(agreement)), h("span.meter", { "--share": agreement }))])));
  }

  /** `revision` is the one to show next: null for the first of the page. */
  async function reload(revision = chosen) {
    chosen = revision;
    await Promise.all([load(cursors, true), loadReviewers()]);
  }

  /** Puts an editor in the list's place, or with null brings the list back. */
  function openEditor(element) {
    fill(workbench, element);
    [workbench.hidden, browser.hidden] = [!element, Boolean(element)];
    if (!element) (mark() ?? fields.search).focus();
  }

  function show(signal) {
    offer(fields.task, "All tasks", Object.keys(session.tasks));
    addEventListener("keydown", (event) => {
      if (browser.hidden || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
      // The editor opens once the key is up, since there its repeats would be a label.
      const edit = () => addEventListener("keyup", panel.edit, { once: true, signal });
      const command = { "/": () => fields.search.focus(), e: edit }[event.key];
      if (!command) return;
      event.preventDefault();
      command();
    }, { signal });
    panel.listen(signal);
    reload();
  }

  return {
    element: h(".view", heading("Corrections", "What people have corrected, what it changed, and how far they agree."), said.element, browser, workbench),
    show,
  };
}

/** A menu's options. The one that is chosen stays, even if it is no longer among them. */
function offer(select, any, values) {
  const { value } = select;
  fill(select, h("option", { value: "" }, any), [...new Set([...values, value])].filter(Boolean).map((each) => h("option", { value: each }, each)));
  select.value = value;
}

function withMatches(text, search) {
  const words = search.split(/\s+/).filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return words.length ? text.split(new RegExp(`(${words.join("|")})`, "i")).map((part, n) => (n % 2 ? h("b", part) : part)) : text;
}
