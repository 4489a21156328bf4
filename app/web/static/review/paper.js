// One paper of a review, and how a decision on it is stored.

import { profileRoute } from "../api.js";
import { titleOf } from "../card.js";
import { externalLink, h } from "../dom.js";
import { decidingWords, marked } from "../highlight.js";
import { send } from "../outbox.js";

const MAX_AUTHORS = 12;
export const DECIDED = { include: "Included", exclude: "Excluded", maybe: "Maybe" };

export const reviewRoute = (profile, ...segments) => profileRoute(profile, "review", ...segments);

export const decide = (profile, paper, body) => send("POST", reviewRoute(profile, "decisions"), { body: { document: paper.id, ...body } });

export function citation({ metadata, source, url }) {
  const { authors = [], journal = source, year, doi } = metadata ?? {};
  const names = [authors].flat();
  const doiLink = doi && externalLink(`https://doi.org/${encodeURIComponent(doi).replaceAll("%2F", "/")}`, `doi:${doi}`);
  return [
    names.length > 0 && h("p.authors", { dir: "auto" }, names.slice(0, MAX_AUTHORS).join("; "), names.length > MAX_AUTHORS && " and others"),
    h("p.byline", journal && h("bdi", h("i", String(journal))), year && h("span", String(year)), doiLink || (url && externalLink(url, "Original"))),
  ];
}

export function paper(content, verdict) {
  const words = decidingWords(verdict);
  return [
    h("h2", { dir: "auto" }, marked(titleOf(content), words)),
    citation(content),
    content.text.trim() ? h("p.abstract", { dir: "auto" }, marked(content.text, words)) : h("p.muted", "This record has no abstract."),
  ];
}

export function decisionInWords({ by, decision, reason, note, settles }) {
  const said = `${settles ? "settled it: " : ""}${DECIDED[decision].toLowerCase()}${reason ? `, ${reason}` : ""}`;
  return h("li", h(`span.voter.${decision === "exclude" ? "no" : "yes"}`, h("bdi", by), ` ${said}`), note && h("bdi.muted", ` ${note}`));
}
