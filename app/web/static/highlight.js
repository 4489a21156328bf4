// Marking a document's deciding terms in its own words.

import { h } from "./dom.js";

/** A term is marked when it weighs at least this share of the strongest. */
const MIN_WEIGHT_SHARE = 0.15;
const MAX_FOR = 6;
const MAX_AGAINST = 2;
export const EXCERPT_LENGTH = 260;
export const LEAD_IN = 80;

// These scripts put no spaces between words, so a word of theirs may start anywhere.
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
// Shared by all cards: a pattern with these classes in it takes tens of milliseconds to compile.
const INSIDE_A_WORD = new RegExp(String.raw`(?<=[[\p{L}\p{M}\p{N}]--${UNSPACED}])(?=[[\p{L}\p{M}\p{N}]--${UNSPACED}])`, "yv");

const literal = (word) => [...word].map((character) => `\\u{${character.codePointAt(0).toString(16)}}`).join("");

function anyOf(terms) {
  const words = terms.flatMap((term) => term.words).sort((a, b) => b.length - a.length);
  return words.map(literal).join("|") || "(?!)";
}

function wholeWords(text, pattern) {
  const isEdge = (at) => !Object.assign(INSIDE_A_WORD, { lastIndex: at }).test(text);
  return [...text.matchAll(pattern)].filter(({ index, 0: word }) => isEdge(index) && isEdge(index + word.length));
}

/** A pattern whose first group finds the terms for a document, and whose second those that kept it out. */
export function decidingWords({ relevant, terms_for = [], terms_against = [] } = {}, withAgainst = false) {
  const favour = terms_for.slice(0, MAX_FOR);
  const against = withAgainst && !relevant ? terms_against.slice(0, MAX_AGAINST) : [];
  const strongest = Math.max(...[...favour, ...against].map((term) => Math.abs(term.weight)));
  const notable = (terms) => terms.filter((term) => Math.abs(term.weight) >= MIN_WEIGHT_SHARE * strongest);
  return new RegExp(`(${anyOf(notable(favour))})|(${anyOf(notable(against))})`, "giu");
}

export function marked(text, pattern) {
  let at = 0;
  const parts = wholeWords(text, pattern).map(({ index, 0: word, 1: isFor }) => {
    const before = text.slice(at, index);
    at = index + word.length;
    return [before, h(isFor ? "mark" : "mark.against", word)];
  });
  return [parts, text.slice(at)];
}

/** A few lines from the start, or from the first deciding term if that comes later. */
export function excerpt(text, pattern) {
  const first = wholeWords(text, pattern)[0]?.index ?? 0;
  const start = first < EXCERPT_LENGTH - LEAD_IN || text.length <= EXCERPT_LENGTH ? 0 : first - LEAD_IN;
  let part = text.slice(start, start + EXCERPT_LENGTH);
  if (start) part = `…${part.replace(/^\S{0,30}\s/, "")}`;
  return start + EXCERPT_LENGTH < text.length ? `${part.replace(/\s\S{0,30}$/, "")}…` : part;
}
