import { token } from "./api.js";
import { h } from "./dom.js";

const REFUSED = "That token is not known here. Check that it was pasted whole, or ask whoever runs the server for another.";
const REVOKED = "The server no longer takes your token. Ask whoever runs it for a new one, and sign in here. Your edits are kept.";

/** A secret may hold colons too, so a token's name and role are taken off only where they look like such. */
const secretOf = (pasted) => pasted.trim().replace(/^[^:]+:(?:admin|reviewer):/, "");

/** `wasSignedIn` says that the token worked until now. */
export function signIn(refused, proceed, wasSignedIn) {
  const secret = h("input", {
    id: "secret", type: "password", autocomplete: "current-password", required: true, pattern: "\\s*([^:]+:(admin|reviewer):)?[!-~]+\\s*",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(secretOf(secret.value));
    proceed();
  };
  return h("form.card.sign-in", { onsubmit },
    h("h1", "Sign in"),
    h("p", "This server needs a token. Whoever runs it can give you one. It is kept until you close this tab."),
    h("label", { for: "secret" }, "Token"),
    secret,
    (refused || wasSignedIn) && h(".notice.bad", { role: "alert" }, wasSignedIn ? REVOKED : REFUSED),
    h("button.primary", "Sign in"));
}
