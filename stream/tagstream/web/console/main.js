// Signs in if need be, then shows the view that the address names.
import { call, token } from "./api.js";
import { confirmed } from "./confirming.js";
import { correctionsView } from "./corrections.js";
import { fill, h } from "./dom.js";
import { domains } from "./domains.js";
import { filesView } from "./files.js";
import { modelsView } from "./models.js";
import { overviewView } from "./overview.js";
import { reviewView } from "./review.js";
import { Session } from "./session.js";
import { clearTab, hasEdits } from "./shelf.js";
import { signIn } from "./sign-in.js";
import { tasksView } from "./tasks.js";
import { tryView } from "./try.js";
import { badge, button, empty } from "./widgets.js";
import { capital } from "./wording.js";

// In the order of the navigation. A view takes the session, and gives `{element, show(signal)}`.
const VIEWS = {
  try: tryView,
  files: filesView,
  review: reviewView,
  corrections: correctionsView,
  tasks: tasksView,
  models: modelsView,
  overview: overviewView,
  ...Object.assign({}, ...domains.map((domain) => domain.views)),
};
const [main, nav, account] = ["main", "nav", "#account"].map((selector) => document.querySelector(selector));
fill(nav, Object.keys(VIEWS).map((name) => h("a", { href: `#${name}` }, capital(name))));

// A view is made once, so work in progress survives a look at another.
const made = {};
let showing = new AbortController();
let session = null;
/** The session that the views hold, while a new token is awaited. */
let paused = null;

const toContent = () => main.querySelector("h1")?.focus({ preventScroll: true });

function route(event) {
  if (!session) return;
  const name = Object.keys(VIEWS).find((each) => location.hash === `#${each}`) ?? "try";
  showing.abort();
  showing = new AbortController();
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.title = `${capital(name)} · tagstream`;
  made[name] ??= VIEWS[name](session);
  fill(main, made[name].element);
  // A screen reader then says where one has arrived. A view may move the focus on, to its work.
  if (event) toContent();
  made[name].show(showing.signal);
}

async function signOut() {
  if (hasEdits() && !await confirmed("Sign out and lose your edits?", [
    "Some edits are not saved. Signing out removes them from this tab.",
  ], [["Discard and sign out", true]])) return;
  clearTab();
  location.reload();
}

async function start(wasSignedIn = false) {
  try {
    const caller = await call("whoami");
    session = Object.assign(paused ?? new Session(), { caller, tasks: await call("tasks") });
  } catch (error) {
    const unreachable = empty("The console cannot start", error.message, button("Try again", () => start()));
    fill(main, error.status === 401 ? signIn(Boolean(token.get()), start, wasSignedIn) : unreachable);
    document.title = `${error.status === 401 ? "Sign in" : "No answer"} · tagstream`;
    if (error.status === 401) token.forget();
    return main.querySelector("input, button").focus();
  }
  nav.hidden = false;
  const { name, role } = session.caller;
  fill(account, token.get() && [h("span", name), badge(role), button("Sign out", signOut, { kind: "quiet" })]);
  route();
}

document.querySelector(".skip").addEventListener("click", toContent);
addEventListener("hashchange", route);
addEventListener("unauthorized", () => {
  if (!session) return;
  [paused, session, nav.hidden] = [session, null, true];
  showing.abort();
  fill(account);
  start(true);
});
start();
