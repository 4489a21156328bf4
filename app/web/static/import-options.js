// The options of an upload, as fields that give the parameters of POST /v1/files.

import { checkbox, field, nameInput, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { profileTitle } from "./profiles.js";

const FORMATS = Object.entries({
  "": "Detect", csv: "CSV or TSV", xlsx: "Workbook", ris: "RIS", medline: "MEDLINE", wos: "Web of Science",
  endnote: "EndNote", refworks: "RefWorks", bibtex: "BibTeX", json: "JSON", jsonl: "JSON Lines",
  text: "Text", lines: "One document a line", html: "HTML",
});
const DATE_ORDERS = [["", "Detect"], ["dmy", "Day first (dmy)"], ["mdy", "Month first (mdy)"]];
const LABELS = [["", "From the file"], ["true", "All relevant"], ["false", "All irrelevant"], ["topic", "By topic"]];
const MORE_PROFILES = [["new", "A new profile"], ["rows", "The one that each row names"]];
const USUAL_FIELDS = { title: "Title", text: "Text", relevant: "Relevant", id: "Id", published: "Date", url: "URL" };
const OTHER_FIELDS = {
  source: "Source", doi: "DOI", pmid: "PMID", year: "Year", month: "Month", day: "Day", authors: "Authors", journal: "Journal",
  html: "HTML", topics: "Topics", label: "Label", profile: "Profile", metadata: "Metadata",
};

export function profileChoices(profiles) {
  return [["", "No profile"], ...profiles.map((profile, at) => [String(at), profileTitle(profile)])];
}

export function profileQuery(profiles, choice) {
  const { id: profile, user } = profiles[choice] ?? {};
  return { profile, user };
}

/** `show(layout)` draws the columns as the service understood them. Only the user's own choices are sent. */
export function columnOptions() {
  const chosen = new Map();
  const choice = ([name, label]) => field(label, select([], "", { name, onchange: ({ target }) => chosen.set(name, target.value) }));
  const [usual, other] = [USUAL_FIELDS, OTHER_FIELDS].map((fields) => h("div.fields", Object.entries(fields).map(choice)));
  const more = h("details", h("summary", "More columns"), other);
  const element = h("fieldset", { hidden: true }, h("legend", "Columns"), usual, more);

  function show(layout) {
    const { header = [], columns = {}, likely_decisions = [] } = layout ?? {};
    const names = [...new Set([...header, ...likely_decisions, ...chosen.values()])].filter(Boolean);
    // A reference has no columns, but one of its tags may hold the decisions.
    const isOffered = (name) => header.length > 0 || (name === "relevant" && names.length > 0) || chosen.has(name);
    for (const list of element.elements) {
      fill(list, ["", ...names].map((value) => h("option", { value }, value || "None")));
      list.value = chosen.get(list.name) ?? columns[list.name] ?? "";
      list.parentNode.hidden = !isOffered(list.name);
    }
    element.hidden = !isOffered("relevant");
    more.hidden = !header.length;
  }

  return { element, show, query: () => ({ column: [...chosen].map((pair) => pair.join("=")) }) };
}

export function labelOptions(profiles, choice) {
  const taught = select([...profileChoices(profiles), ...MORE_PROFILES], choice);
  const [name, labels, topic] = [nameInput({ required: true }), select(LABELS), h("input", { required: true })];
  const fields = [field("Profile to teach", taught), field("Its name", name), field("Labels", labels), field("Relevant topic", topic)];

  function show() {
    name.disabled = taught.value !== "new";
    labels.disabled = ["", "rows"].includes(taught.value);
    topic.disabled = labels.disabled || labels.value !== "topic";
    for (const control of [name, labels, topic]) control.parentNode.hidden = control.disabled;
  }

  function query() {
    if (labels.disabled) return { row_profiles: taught.value === "rows" };
    const profile = name.disabled ? profileQuery(profiles, taught.value) : { profile: name.value.trim(), make_profile: true };
    return { ...profile, ...(topic.disabled ? { relevant: labels.value } : { topic: topic.value.trim() }) };
  }

  show();
  return { element: h("fieldset", { onchange: show }, h("legend", "Labels"), h("div.fields", fields)), query };
}

export function readingOptions() {
  const [format, dates] = [select(FORMATS), select(DATE_ORDERS)];
  const encoding = h("input", { placeholder: "Detect", autocapitalize: "off", spellcheck: "false" });
  const [source, trustIds] = [h("input", { maxlength: 500 }), checkbox("Trust ids: a row numbered 3 replaces document 3")];
  const fields = [
    field("Format", format),
    field("Encoding", encoding, "Such as utf-8 or cp1252"),
    field("Dates", dates),
    field("Default source", source, "For rows that name none"),
  ];
  const query = () => ({
    format: format.value,
    dates: dates.value,
    encoding: encoding.value.trim(),
    source: source.value.trim(),
    trust_ids: trustIds.control.checked,
  });
  const show = (layout) => fill(format.options[0], layout && !format.value ? `${new Map(FORMATS).get(layout.format)} (detected)` : "Detect");
  return { element: h("fieldset", h("legend", "File"), h("div.fields", fields), trustIds), show, query };
}
