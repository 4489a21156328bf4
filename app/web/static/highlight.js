// Marking a document's deciding terms in its own words.

import { h } from "./dom.js";

/** A term is marked when it weighs at least this share of the strongest. */
const NOTABLE = 0.15;
const MAX_FOR = 6;
const MAX_AGAINST = 2;
export const EXCERPT_LENGTH = 260;
export const LEAD_IN = 80;

// These scripts put no spaces between words, so a word of theirs may start anywhere.
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`[[\p{L}\p{M}\p{N}]--${UNSPACED}]`;
const isUnspaced = new RegExp(UNSPACED, "v");

function wholeWord(word) {
  const literal = [...word].map((character) => `\\u{${character.codePointAt(0).toString(16)}}`).join("");
  return isUnspaced.test(word) ? literal : `(?<!${LETTER})${literal}(?!${LETTER})`;
}

function anyOf(terms) {
  const words = terms.flatMap((term) => term.words).sort((a, b) => b.length - a.length);
  return words.map(wholeWord).join("|") || "(?!)";
}

/** A pattern whose first group finds the terms for a document, and whose second those that kept it out. */
export function decidingWords({ relevant, terms_for = [], terms_against = [] } = {}, withAgainst = false) {
  const favour = terms_for.slice(0, MAX_FOR);
  const against = withAgainst && !relevant ? terms_against.slice(0, MAX_AGAINST) : [];
  const strongest = Math.max(...[...favour, ...against].map((term) => Math.abs(term.weight)));
  const notable = (terms) => terms.filter((term) => Math.abs(term.weight) >= NOTABLE * strongest);
  return new RegExp(`(${anyOf(notable(favour))})|(${anyOf(notable(against))})`, "giv");
}

export function marked(text, pattern) {
  // Splitting on two groups gives plain text, a term for and a term against, in turn.
  const dress = [(plain) => plain, (word) => h("mark", word), (word) => h("mark.against", word)];
  return text.split(pattern).map((part, at) => part && dress[at % 3](part));
}

/** A few lines from the start, or from the first deciding term if that comes later. */
export function excerpt(text, pattern) {
  const first = text.search(pattern);
  const start = first < EXCERPT_LENGTH - LEAD_IN || text.length <= EXCERPT_LENGTH ? 0 : first - LEAD_IN;
  let part = text.slice(start, start + EXCERPT_LENGTH);
  if (start) part = `…${part.replace(/^\S{0,30}\s/, "")}`;
  return start + EXCERPT_LENGTH < text.length ? `${part.replace(/\s\S{0,30}$/, "")}…` : part;
}
