// Building elements. A string only ever becomes a text node, so no document can bring markup along.

const SVG = "http://www.w3.org/2000/svg";

const ICONS = {
  up: "M7 11v9H4v-9zM7 11l4-7c1.7 0 2.6 1.2 2.3 2.8L12.8 10h5.4c1.3 0 2.2 1.2 1.9 2.4l-1.4 6c-.2.9-1 1.6-1.9 1.6H7",
  plus: "M12 5v14M5 12h14",
  feed: "M5 5a14 14 0 0 1 14 14M5 11a8 8 0 0 1 8 8M5.5 18.5h.01",
  menu: "M4 7h16M4 12h16M4 17h16",
  star: "m12 4 2.4 5 5.5.8-4 3.9.9 5.5-4.8-2.6-4.9 2.6 1-5.5-4-3.9 5.5-.8z",
  cross: "M7 7l10 10M17 7 7 17",
  tray: "M4 13h5l1 2h4l1-2h5M4 13l2-7h12l2 7v5H4z",
  person: "M12 12a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7M5 20a7 6 0 0 1 14 0",
  upload: "M12 16V5M7 9l5-5 5 5M5 19h14",
};

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;

/** By most letters. The browser's "auto" goes by the first, so "BBC:" would turn an Arabic headline round. */
function directionOf(text) {
  const [rightToLeft, letters] = [RIGHT_TO_LEFT, /\p{L}/gu].map((pattern) => text.slice(0, 300).match(pattern)?.length ?? 0);
  return letters ? (rightToLeft > letters / 2 ? "rtl" : "ltr") : "auto";
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

function populate(element, classes, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of nodes(children)) element.append(child);
  const isText = element.localName === "bdi" || (attributes.dir === "auto" && !("value" in element && "form" in element));
  if (isText) element.dir = directionOf(element.textContent);
  return element;
}

/** `h("a.quiet", {href}, "text")`: the attributes are optional, and empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return populate(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return populate(document.createElementNS(SVG, tag), classes, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

/** Null unless it is an http or https address. */
export function webAddress(url) {
  const address = url && URL.canParse(url) ? new URL(url) : null;
  return ["http:", "https:"].includes(address?.protocol) ? address : null;
}

/** A link out, or only its words when it has no web address. */
export function externalLink(url, ...children) {
  const address = webAddress(url);
  return address ? h("a", { href: address.href, target: "_blank", rel: "noopener noreferrer" }, children) : children;
}
