// One document in a list.

import { get, post, profileRoute, route } from "./api.js";
import { button } from "./controls.js";
import { fill, h, icon, outward } from "./dom.js";
import { ago, count, percent } from "./format.js";
import { decidingWords, excerpt, marked } from "./highlight.js";
import { documentPlace } from "./places.js";
import { inFull, inOneLine } from "./reasons.js";

export const LONGEST_TITLE = 300;
const LONGEST_TEXT = 100_000;
const MAX_COPIES = 20;
export const SAID = new Map([[true, "More like"], [false, "Less like"], [null, "Withdrew the vote on"]]);

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

export const titleOf = ({ title, text }) => shortened(title.trim(), LONGEST_TITLE) || shortened(text.trim(), 70);

export function byline({ source, published, arrived_at }) {
  const moment = published ?? arrived_at;
  return [source && h("bdi.source", source), h("time", { datetime: moment }, ago(moment))];
}

async function copiesOf(ids, stream) {
  const found = await Promise.allSettled(ids.slice(0, MAX_COPIES).map((id) => get(route("documents", id), { stream })));
  const items = found.map(({ value: copy }) =>
    copy && h("li", h("bdi", outward(copy.url, titleOf(copy))), h("span.byline", byline(copy))),
  );
  const rest = ids.length > MAX_COPIES && h("li.muted", `and ${ids.length - MAX_COPIES} more`);
  return h("ul.plain.copies", { "aria-label": "Near copies" }, items, rest);
}

function otherVote([user, relevant]) {
  return h(`span.voter.${relevant ? "yes" : "no"}`, h("bdi", user), relevant ? " voted up" : " voted down");
}

export function thumb(relevant, entry, vote) {
  const label = relevant ? "More like this" : "Less like this";
  const attributes = { type: "button", title: label, "aria-label": label, "aria-pressed": entry.own === relevant };
  // The second half of a double click would land on the next card.
  const onclick = (event) => event.detail < 2 && vote(relevant);
  return h(`button.thumb.${relevant ? "yes" : "no"}`, { ...attributes, onclick }, icon("up"));
}

/**
 * `entry` is an item of a list, with its `verdict` unless the reader should judge it unaided.
 * Its `own` is the reader's vote, and its `others` holds [user, vote] pairs.
 * `explained` puts the verdict into words, and marks the terms against the document too.
 */
export function card({ profile, stream }, entry, { vote, explained }) {
  const { document: content, verdict, copies } = entry;
  const [words, whole] = [decidingWords(verdict, explained), shortened(content.text.trim(), LONGEST_TEXT)];
  const brief = excerpt(whole, words);
  const text = h("p.text", { dir: "auto" }, marked(brief, words));
  const details = h("div.details");

  async function unfold() {
    const opening = !details.hasChildNodes();
    const [reasons, folded] = await Promise.all([
      opening && verdict && post(profileRoute(profile, "reasons"), { document: content.id }),
      opening && stream && copies.length > 0 && copiesOf(copies, stream.name),
    ]);
    fill(details, opening && [h("div", reasons && inFull(reasons, profile)), folded]);
    fill(text, marked(opening ? whole : brief, words)).classList.toggle("whole", opening);
    more.ariaExpanded = opening;
  }

  const more = button(verdict ? (whole === brief ? "Why?" : "Read on, and why") : "Read on", unfold, "link more");
  more.ariaExpanded = false;
  more.hidden = !verdict && whole === brief;
  const score = verdict && h("span.score", { title: "How likely you are to want it" }, percent(verdict.score));
  score?.classList.toggle("under", !verdict.relevant);
  // A member of the profile who is no member of its stream cannot fetch the copies.
  const folds = `+${count(copies.length, "near copy", "near copies")}`;
  return h(
    "article.card",
    { tabindex: -1, "aria-label": titleOf(content) },
    h(
      "div.content",
      h("h2", { dir: "auto" }, outward(content.url, marked(titleOf(content), words))),
      text,
      explained && verdict && h("p.verdict", inOneLine(verdict)),
    ),
    h(
      "div.byline",
      score,
      byline(content),
      copies.length > 0 && (stream ? button(folds, unfold, "link") : h("span", folds)),
      more,
      stream && h("a.quiet", { href: documentPlace(stream.name, content.id) }, "Its page"),
      verdict && entry.others.map(otherVote),
    ),
    h("div.thumbs", thumb(true, entry, vote), thumb(false, entry, vote)),
    details,
  );
}
