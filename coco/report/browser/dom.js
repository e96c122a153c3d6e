// Builds elements. Strings become text nodes, so nothing in a report is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return replace(element, children);
}

/** Children may be nested lists, and those that are false, null or empty are left out. */
export function replace(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const byId = (id) => document.getElementById(id);
export const code = (text) => h("code", {}, text);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

export function section(title, ...children) {
  return h("section", {}, h("h3", {}, title), children);
}

export function bullets(items) {
  const listed = items.map((item) => h("li", {}, item));
  return h("ul", {}, listed);
}

export const factRow = (name, value) =>
  value && h("tr", {}, h("th", { scope: "row" }, name), h("td", {}, value));
export const facts = (...rows) => h("table", { class: "facts" }, rows);
export const callout = (tone, ...children) => h("p", { class: `callout ${tone}` }, children);
export const quiet = (...children) => h("p", { class: "quiet" }, children);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function listing(kind, columns, rows) {
  const head = columns.map((column) => h("th", { scope: "col" }, column));
  return h("table", { class: `listing ${kind}` }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}

export function listingRow(attributes, ...contents) {
  const cells = contents.map((content) => h("td", {}, content));
  return h("tr", attributes, cells);
}

export function joined(items, separator = ", ") {
  return items.flatMap((item, index) => (index ? [separator, item] : [item]));
}

/** Scrolls only the pane, and only if the element is out of sight. */
export function reveal(element, pane) {
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
}
