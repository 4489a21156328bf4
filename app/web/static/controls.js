// The pieces that the pages share: forms, buttons, notices and empty states.

import { fill, h } from "./dom.js";
import { go } from "./navigation.js";
import { poll } from "./polling.js";
import { showError } from "./toast.js";

const POLL_SECONDS = 2;

let fields = 0;

export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  control.name ||= label;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

export function secretField(label, secret, hint) {
  const box = h("input", { readonly: true, value: secret, onfocus: () => box.select() });
  return field(label, box, `Copy it now: it is shown only once. ${hint}`);
}

/** `choices` holds [value, label] pairs. */
export function select(choices, chosen, attributes = {}) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, options);
}

/** A label, whose `control` is the box. */
export const checkbox = (label, attributes) => h("label.check", h("input", { type: "checkbox", ...attributes }), label);

export function nameInput(attributes) {
  const pattern = String.raw`[^\/]*[^\/.\s][^\/]*`;
  return h("input", { maxlength: 200, pattern, title: "A name with no slash", ...attributes });
}

/** Ignores a second press while the first is at work. `disabled` would do that too, but drops the focus. */
async function once(element, work, onError) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    onError(error);
  } finally {
    element.ariaBusy = null;
  }
}

/** A form that shows a refusal above its button, and keeps what was typed. A control's `data-field` is its name in the API. */
export function form(label, submit, ...children) {
  const refusal = h("p.refusal", { role: "alert" });
  const reload = button("Load the latest version", () => go(), "link");
  function refuse(error) {
    const control = [...element.elements].find(({ dataset }) => `${error.field}.`.startsWith(`${dataset.field}.`));
    fill(refusal, control && `${control.name}: `, error.message, error.status === 412 && [" ", reload]);
  }
  function onsubmit(event) {
    event.preventDefault();
    fill(refusal);
    once(element, async () => (await submit(), element.dispatchEvent(new Event("saved"))), refuse);
  }
  const element = h("form", { onsubmit }, children, refusal, h("button.primary", label));
  return element;
}

export function button(label, work, kind) {
  // The first half of a double click may have put another button in this one's place.
  const onclick = (event) => event.detail < 2 && once(event.currentTarget, work, showError);
  return h("button", { type: "button", class: kind, onclick }, label);
}

export const panel = (title, ...children) => h("section.panel", h("h2", title), children);

/** An item of a `ul.rows`. */
export function row(name, detail, ...actions) {
  return h("li.split", h("div", h("strong", h("bdi", name)), h("span.byline", detail)), h("div.actions", actions));
}

/** A `ul.rows` that follows the service. `load()` gives its rows, and `show()` asks for them at once. */
export async function liveList(signal, load) {
  const element = h("ul.rows.members");
  let version = 0;
  async function show() {
    const own = ++version;
    const fresh = h("ul.rows.members", await load());
    // Drawing what has not changed would take the focus from its buttons.
    if (own === version && fresh.textContent !== element.textContent) fill(element, [...fresh.children]);
  }
  await show();
  poll(POLL_SECONDS, signal, show);
  return { element, show };
}

/** An item of a `dl.tiles`. */
export const tile = (name, value, detail) => h("div", h("dt", name), h("dd.figure", value), h("dd", detail));

export const notice = (...children) => h("div.notice", children);

export function empty(title, advice, ...actions) {
  return h("div.empty", h("h2", title), h("p", advice), h("div.actions", actions));
}

export const linkButton = (href, label) => h("a.button", { href }, label);

/** Links of which one is the current page. `links` holds [address, label, is current]. */
export function switcher(kind, name, links) {
  const items = links.map(([href, label, current]) => h("a", { href, "aria-current": current ? "page" : null }, label));
  return h(`nav.${kind}`, { "aria-label": name }, items);
}

export function table(headings, rows) {
  return h(
    "table",
    h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))))),
  );
}
