// The texts that a profile starts from, beside its sentence.

import { button, field, form, panel, row } from "./controls.js";
import { fill, h } from "./dom.js";
import { withDraft } from "./drafts.js";

const SHOWN_LENGTH = 200;

/** `save(examples)` stores another list, and updates `profile`. */
export function examplesPanel(profile, save) {
  const [list, text] = [h("ul.rows.members", { "aria-label": "Examples" }), h("textarea", { rows: 3, dir: "auto", required: true })];

  function item(example, at) {
    const remove = () => save(profile.examples.toSpliced(at, 1)).then(show);
    return row("", h("bdi.example", example.slice(0, SHOWN_LENGTH), example.length > SHOWN_LENGTH && "…"), button("Remove", remove));
  }

  async function add() {
    await save([...profile.examples, text.value.trim()]);
    text.value = "";
    show();
  }

  const show = () => fill(list, profile.examples.map(item));
  show();
  const adding = form("Add the example", add, field("A text that you would want to read", text, "It teaches the profile, and does not enter the stream."));
  return panel("Examples", list, withDraft(`example ${profile.created_at}`, adding));
}
