// The part of a profile's settings that holds its rules.

import { all } from "./api.js";
import { field, select } from "./controls.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { QUERY_HINT } from "./pages/search.js";

const QUERIES = {
  always: ["Always deliver", QUERY_HINT],
  query: ["Deliver only what matches", "A query too."],
};
const LISTS = {
  must: "Must have all of",
  never: "Must have none of",
  allow_sources: "Only these sources",
  block_sources: "Never these sources",
};

const textBox = (name, text) => h("textarea", { rows: 2, dir: "auto", "data-field": `rules.${name}` }, text);
const lines = (box) => box.value.split("\n").map((line) => line.trim()).filter(Boolean);

function sourcePicker(box, known, label) {
  const choices = known.map(({ name, documents }) => [name, `${name}: ${count(documents, "document")}`]);
  function oninput() {
    box.value = [...new Set([...lines(box), picker.value])].join("\n");
    picker.value = "";
  }
  const picker = select([["", "Add a source…"], ...choices], "", { "aria-label": label, oninput });
  return known.length > 0 && picker;
}

/** Gives the element, and a function that reads the rules. Without a `stream`, no source is offered. */
export async function ruleFields(rules, stream) {
  const known = stream ? await all("source-names", { stream: stream.name }) : [];
  const queries = Object.keys(QUERIES).map((name) => [name, textBox(name, rules[name])]);
  const lists = Object.keys(LISTS).map((name) => [name, textBox(name, rules[name].join("\n"))]);
  const pickers = { allow_sources: "Pick a source to allow", block_sources: "Pick a source to block" };
  const element = h(
    "fieldset",
    h("legend", "Rules"),
    queries.map(([name, box]) => field(QUERIES[name][0], box, QUERIES[name][1])),
    h("p.muted", "A rule beats the model. Below, put one word, phrase or source on each line."),
    h("div.pair", lists.map(([name, box]) => h("div", field(LISTS[name], box), pickers[name] && sourcePicker(box, known, pickers[name])))),
  );
  const read = () => [...queries.map(([name, box]) => [name, box.value.trim() || null]), ...lists.map(([name, box]) => [name, lines(box)])];
  return [element, () => Object.fromEntries(read())];
}
