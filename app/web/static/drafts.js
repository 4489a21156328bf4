// What was typed into a form and not saved stays for as long as the tab does.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { go } from "./navigation.js";

const valuesOf = (form) => [...form.elements].filter(({ name }) => name).map(({ name, value }) => [name, value]);

/** Only the fields that were edited are kept, so the others follow what is saved elsewhere meanwhile. */
export function withDraft(name, form) {
  const [key, saved] = [`tamiz.draft ${name}`, new Map(valuesOf(form))];
  const discard = () => (sessionStorage.removeItem(key), go());
  const reminder = h("span.unsaved", { hidden: true }, "Not saved yet. ", button("Discard", discard, "link"));
  const draft = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  form.addEventListener("input", () => {
    const edited = valuesOf(form).filter(([field, value]) => saved.get(field) !== value);
    sessionStorage.setItem(key, JSON.stringify(edited));
    reminder.hidden = !edited.length;
  });
  form.addEventListener("saved", () => {
    sessionStorage.removeItem(key);
    for (const [field, value] of valuesOf(form)) saved.set(field, value);
    reminder.hidden = true;
  });
  for (const [field, value] of draft) {
    const control = form.elements.namedItem(field);
    if (control) Object.assign(control, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  }
  form.append(reminder);
  return form;
}
