// Why a profile scores a document as it does, in words.

import { h } from "./dom.js";
import { percent } from "./format.js";

const RULES = {
  must: (phrase) => `it lacks “${phrase}”`,
  never: (phrase) => `it has “${phrase}”`,
  allow_sources: (sources) => `its source is not one of ${sources}`,
  block_sources: (source) => `${source} is blocked`,
  query: (clause) => `it does not match ${clause}`,
};
const ORIGINS = {
  own: ["You wrote", "You liked", "You turned down"],
  shared: ["The owner wrote", "Voted up", "Voted down"],
};

function ruleInWords(rule) {
  const [, name, subject] = rule.match(/^(\w+): (.*)$/s);
  if (name === "always") return `Your rule delivers it: it matches ${subject}.`;
  return `Your rule holds it back: ${RULES[name](subject)}.`;
}

const fieldInWords = ({ name, value }) => `its ${name === "tags" ? "tag" : name} “${value}”`;

/** The marked words need no sentence, but the meaning and the fields cannot be seen. */
function decidingFactor({ decided_by: part, fields, relevant }) {
  const field = fields.find(({ weight }) => weight > 0 === relevant);
  if (part === "field" && field) return ` What decided is ${fieldInWords(field)}.`;
  return part === "meaning" ? " What decided is its meaning, more than its words." : "";
}

export function inOneLine(verdict) {
  return verdict.rule ? ruleInWords(verdict.rule) : againstTheBar(verdict) + decidingFactor(verdict);
}

function againstTheBar(verdict) {
  const [score, bar] = [percent(verdict.score), percent(verdict.threshold)];
  if (!verdict.relevant) return score === bar ? `It scores just under the bar of ${bar}.` : `It scores ${score}, under the bar of ${bar}.`;
  if (verdict.delivered === false) return `It was held back on arrival, but now clears the bar of ${bar}.`;
  return `It scores ${score}, and clears the bar of ${bar}.`;
}

export function chips(terms, kind) {
  return h("ul.chips", terms.map(({ term }) => h("li", { class: kind, dir: "auto" }, term)));
}

function example({ document, relevant, title }, { members }) {
  const [wrote, liked, turnedDown] = members.length ? ORIGINS.shared : ORIGINS.own;
  const origin = document === null ? wrote : relevant ? liked : turnedDown;
  return h("li", h("span.muted", `${origin}: `), h("bdi", title));
}

export function inFull(reasons, profile) {
  const fields = reasons.fields.map(({ name, value, weight }) => ({ term: `${name}: ${value}`, weight }));
  const towards = [...reasons.terms_for, ...fields.filter(({ weight }) => weight > 0)];
  const against = [...reasons.terms_against, ...fields.filter(({ weight }) => weight < 0)];
  const rows = [
    ["Verdict", inOneLine(reasons)],
    ["For", towards.length ? chips(towards) : "No term speaks for it."],
    ["Against", against.length > 0 && chips(against, "against")],
    ["Most like", reasons.nearest.length > 0 && h("ul.plain", reasons.nearest.map((each) => example(each, profile)))],
  ];
  return h("dl.reasons", rows.map(([name, content]) => content && [h("dt", name), h("dd", content)]));
}
