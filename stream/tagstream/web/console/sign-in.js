import { token } from "./api.js";
import { h } from "./dom.js";

export function signIn(refused, proceed) {
  const secret = h("input", {
    id: "secret", type: "password", autocomplete: "current-password", required: true, pattern: "\\s*[!-~]+\\s*",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(secret.value.trim());
    proceed();
  };
  return h("form.card.sign-in", { onsubmit },
    h("h1", "Sign in"),
    h("p", "This server needs a token. Whoever runs it can give you one. It is kept until you close this tab."),
    h("label", { for: "secret" }, "Token"),
    secret,
    refused && h(".notice.bad", { role: "alert" }, "That token is not known here. Of NAME:ROLE:SECRET, enter only the secret."),
    h("button.primary", "Sign in"));
}
