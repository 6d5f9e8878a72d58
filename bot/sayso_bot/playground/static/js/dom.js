// Every element is built here, and strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

/** Build an element: h("a.link", {href, onclick}, "text", [children]). */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

let lastId = 0;
export const newId = () => `id-${++lastId}`;

/** Leaves an unchanged text alone, so that a screen reader does not announce it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const drawn = new WeakMap();

/**
 * Make a container's children match rows of {key, data, draw}. A row is drawn again only when its
 * data changed, so an update disturbs neither focus, nor a selection, nor a half-filled input.
 */
export function reconcile(container, rows) {
  const before = drawn.get(container) ?? new Map();
  const after = new Map();
  const focused = document.activeElement;
  let heir = null;
  for (const { key, data, draw } of rows) {
    const old = before.get(key);
    const version = JSON.stringify(data);
    const node = old && old.version === version ? old.node : draw();
    if (old && node !== old.node && old.node.contains(focused)) heir = node;
    after.set(key, { version, node });
  }
  for (const [key, { node }] of before) {
    if (after.get(key)?.node !== node) node.remove();
  }
  let next = container.firstChild;
  for (const { node } of after.values()) {
    if (node === next) next = node.nextSibling;
    else container.insertBefore(node, next);
  }
  drawn.set(container, after);
  if (heir) passFocus(focused, heir);
}

// Focus goes to the same control or to the row, never to another button that Enter might press.
function passFocus(lost, row) {
  const controls = [...row.querySelectorAll("a, button, input, select")];
  // Every card has an "Approve", so the label alone does not tell which one it was.
  const identity = (c) => [c.tagName, c.textContent, c.dataset.identity].join();
  const twin = controls.find((c) => identity(c) === identity(lost));
  if (!twin && row.tabIndex < 0) row.tabIndex = -1;
  (twin ?? row).focus({ preventScroll: true });
}
