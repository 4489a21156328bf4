import { post } from "../api.js";
import { field, form, nameInput } from "../controls.js";
import { h } from "../dom.js";
import { withDraft } from "../drafts.js";
import { go, profileUrl } from "../navigation.js";

export function newReview({ me }) {
  if (me.stream) return h("p.lead", "This key is confined to one stream, and cannot start a review.");
  const name = nameInput({ required: true, autofocus: true, "data-field": "id" });
  const sentence = h("textarea", { rows: 3, dir: "auto", placeholder: "Animal models of depression: forced swim test, chronic stress" });
  const colleagues = h("input", { autocapitalize: "off", spellcheck: "false", "data-field": "colleagues" });
  async function start() {
    const named = colleagues.value.split(",").map((each) => each.trim()).filter(Boolean);
    const { id } = await post("reviews", { id: name.value.trim(), description: sentence.value.trim() || null, colleagues: named });
    go(profileUrl({ id }, "records"));
  }
  const fields = [
    field("Name", name),
    field("What is it about?", sentence, "Or leave this empty, and pick a few papers that you know belong."),
    field("Colleagues", colleagues, "Their user names, with commas between. Each paper then needs two decisions, made blind."),
  ];
  return [
    h("p.lead", "Screen the results of a literature search, likeliest first, and learn when it is safe to stop."),
    h("div.panel", withDraft("new review", form("Start the review", start, fields))),
  ];
}
