// Marking where a query's words occur. The service counts code points, where JavaScript counts UTF-16 units.

import { h } from "./dom.js";
import { decidingWords, EXCERPT_LENGTH, LEAD_IN } from "./highlight.js";

/** The text from `from` to `to`, with its hits marked. */
export function withHits(text, hits, from = 0, to = Infinity) {
  const [characters, parts] = [[...text], []];
  const between = (start, end) => characters.slice(start, Math.min(end, to)).join("");
  let at = from;
  for (const { start, end } of hits.toSorted((a, b) => a.start - b.start)) {
    if (end <= at || start >= to) continue;
    parts.push(between(at, start), h("mark", between(Math.max(start, at), end)));
    at = end;
  }
  return [from > 0 && "…", parts, between(at, to), to < characters.length && "…"];
}

/** A few lines from the start, or from the first hit if that comes later. */
export function aroundHits(text, hits) {
  const first = Math.min(...hits.map(({ start }) => start));
  const from = hits.length && first > EXCERPT_LENGTH - LEAD_IN ? first - LEAD_IN : 0;
  return withHits(text, hits, from, from + EXCERPT_LENGTH);
}

/** A pattern of the words that were hit, for HTML, in which their offsets differ. */
export function anyHit(text, hits) {
  const characters = [...text];
  const words = [...new Set(hits.map(({ start, end }) => characters.slice(start, end).join("")))];
  return decidingWords({ terms_for: [{ words, weight: 1 }] });
}
