// The pieces that the pages share: forms, buttons, notices and empty states.

import { fill, h } from "./dom.js";
import { go } from "./places.js";
import { complain } from "./toast.js";

let fields = 0;

export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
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

/** A form that shows a refusal above its button, and keeps what was typed. */
export function form(label, submit, ...children) {
  const refusal = h("p.refusal", { role: "alert" });
  const reload = button("Load the latest version", () => go(), "link");
  const refuse = (error) => fill(refusal, error.message, error.status === 412 && [" ", reload]);
  const onsubmit = (event) => {
    event.preventDefault();
    fill(refusal);
    once(event.currentTarget, submit, refuse);
  };
  return h("form", { onsubmit }, children, refusal, h("button.primary", label));
}

export function button(label, work, kind) {
  const onclick = (event) => once(event.currentTarget, work, complain);
  return h("button", { type: "button", class: kind, onclick }, label);
}

export const panel = (title, ...children) => h("section.panel", h("h2", title), children);

/** An item of a `ul.rows`. */
export function row(name, detail, ...actions) {
  return h("li.split", h("div", h("strong", h("bdi", name)), h("span.byline", detail)), h("div.actions", actions));
}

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
