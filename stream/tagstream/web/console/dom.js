// Builds elements. A string always becomes a text node, so no document is ever parsed as markup.

/** `h("button.primary", {onclick}, "Save")`. Children and attributes that are false or null are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  return build(element, content);
}

export const svg = (tag, ...content) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), content);

function build(element, content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, content);
}

/** Replaces the children. The focus stays on a control whose `data-key` comes back. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) fragment.append(child);
  element.replaceChildren(fragment);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

/** Like `fill`, but the children that open and close it unchanged stay, so a long text is not laid out anew. */
export function patch(element, ...children) {
  const [old, fresh] = [[...element.childNodes], [...h("", children).childNodes]];
  let following = null;
  while (old.length && old.at(-1).isEqualNode(fresh.at(-1))) [following] = [old.pop(), fresh.pop()];
  const same = old.findIndex((node, n) => !node.isEqualNode(fresh[n]));
  const from = same < 0 ? old.length : same;
  for (const node of old.slice(from)) node.remove();
  for (const node of fresh.slice(from)) element.insertBefore(node, following);
}
