// One document in a list.

import { get, post, profileRoute, route } from "./api.js";
import { articleBody } from "./article.js";
import { button } from "./controls.js";
import { externalLink, fill, h, icon, webAddress } from "./dom.js";
import { ago, count, percent } from "./format.js";
import { decidingWords, excerpt, marked } from "./highlight.js";
import { documentUrl } from "./navigation.js";
import { inFull, inOneLine } from "./reasons.js";
import { showError } from "./toast.js";

export const MAX_TITLE_LENGTH = 300;
const MAX_COPIES = 20;
export const VOTE_MESSAGES = new Map([[true, "More like"], [false, "Less like"], [null, "Withdrew the vote on"]]);

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

export const titleOf = ({ title, text }) => shortened(title.trim(), MAX_TITLE_LENGTH) || shortened(text.trim(), 70);

export function byline({ source, published, arrived_at }) {
  const moment = published ?? arrived_at;
  return [source && h("bdi.source", source), h("time", { datetime: moment }, ago(moment))];
}

/** Through the profile where there is one, since its members may have no access to its stream. */
function fetchArticle({ profile, stream }, id) {
  return get(route("articles", id), profile ? { profile: profile.id, user: profile.user } : { stream });
}

async function copiesOf(entry) {
  const { copies } = entry;
  const found = await Promise.allSettled(copies.slice(0, MAX_COPIES).map((id) => fetchArticle(entry, id)));
  const items = found.map(({ value: copy }) => {
    const summary = copy && h("summary", h("bdi", titleOf(copy)), h("span.byline", byline(copy)));
    return copy && h("li", h("details", summary, articleBody(copy, decidingWords()), webAddress(copy.url) && externalLink(copy.url, "Original")));
  });
  const rest = copies.length > MAX_COPIES && h("li.muted", `and ${copies.length - MAX_COPIES} more`);
  return h("ul.plain.copies", { "aria-label": "Near copies" }, items, rest);
}

function otherVote([user, relevant]) {
  return h(`span.voter.${relevant ? "yes" : "no"}`, h("bdi", user), relevant ? " voted up" : " voted down");
}

function iconButton(kind, name, label, press) {
  // The second half of a double click would land on the next card.
  const onclick = (event) => event.detail < 2 && press();
  return h(`button.${kind}`, { type: "button", title: label, "aria-label": label, onclick }, icon(name));
}

export function thumb(relevant, own, vote) {
  const element = iconButton(`thumb.${relevant ? "yes" : "no"}`, "up", relevant ? "More like this" : "Less like this", () => vote(relevant));
  element.ariaPressed = own === relevant;
  return element;
}

/** A link that shows or hides what `load()` gives. */
function disclosure(label, container, load) {
  async function toggle() {
    const opening = link.ariaExpanded !== "true";
    fill(container, opening && (await load()));
    link.ariaExpanded = opening;
  }
  const link = button(label, toggle, "link");
  link.ariaExpanded = false;
  return link;
}

export class Card {
  #actions;
  #text = h("div");
  #score = h("span.score", { title: "How likely you are to want it" });
  #verdict = h("p.verdict");

  /**
   * `entry` is an item of a list, with its `profile` and, unless the reader should judge it unaided, its `verdict`.
   * Its `own` is the reader's vote, and its `others` holds [user, vote] pairs.
   * `actions` has `vote`, `save`, `open` and perhaps `dismiss`. `explained` puts the verdict into words.
   */
  constructor(entry, actions, { explained, showsProfile, readsStream }) {
    const { document: content, verdict, copies, profile } = entry;
    [this.entry, this.#actions, this.words] = [entry, actions, decidingWords(verdict, explained)];
    const [reasons, folded] = [h("div"), h("div")];
    const explain = async () => inFull(await post(profileRoute(profile, "reasons"), { document: content.id }), profile);
    const toggle = () => this.toggle();
    this.thumbs = profile ? [true, false].map((side) => thumb(side, entry.own, actions.vote)) : [];
    this.star = iconButton("small", "star", "Save", actions.save);
    this.opener = button("Read", toggle, "link");
    this.why = verdict && disclosure("Why?", reasons, explain);
    this.original = webAddress(content.url) && externalLink(content.url, "Original");
    this.original?.addEventListener("click", actions.open);
    const heading = content.title.trim() && h("h2", { dir: "auto", onclick: () => this.opener.click() }, marked(titleOf(content), this.words));
    this.element = h(
      "article.card",
      { tabindex: -1, "aria-label": titleOf(content) },
      h("div.content", heading, this.#text, explained && verdict && this.#verdict),
      h(
        "div.byline",
        entry.new && h("span.tag.new", "New"),
        verdict && this.#score,
        showsProfile && profile && h("bdi.source", profile.id),
        byline(content),
        this.opener,
        this.original,
        copies.length > 0 && disclosure(`+${count(copies.length, "near copy", "near copies")}`, folded, () => copiesOf(entry)),
        this.why,
        readsStream && h("a.page", { href: documentUrl(entry.stream, content.id) }, "Its page"),
        verdict && entry.others.map(otherVote),
      ),
      h("div.thumbs", this.thumbs, this.star, actions.dismiss && iconButton("small", "cross", "Dismiss", actions.dismiss)),
      h("div.details", reasons, folded),
    );
    this.#showExcerpt();
    this.update();
  }

  get isOpen() {
    return this.element.classList.contains("open");
  }

  #showExcerpt() {
    const brief = excerpt(this.entry.document.text.trim(), this.words);
    fill(this.#text, h("p.text", { dir: "auto" }, marked(brief, this.words)));
  }

  async toggle() {
    const opening = !this.isOpen;
    if (opening) fill(this.#text, articleBody(await fetchArticle(this.entry, this.entry.document.id), this.words));
    else this.#showExcerpt();
    this.element.classList.toggle("open", opening);
    fill(this.opener, opening ? "Close" : "Read");
    if (opening) this.#actions.open().catch(showError);
    else this.element.scrollIntoView({ block: "nearest" });
  }

  /** In place, since a click on an element that is replaced meanwhile would be lost. */
  update(changes) {
    const { own, saved, read, verdict } = Object.assign(this.entry, changes);
    this.thumbs.forEach((each, at) => (each.ariaPressed = own === (at === 0)));
    this.star.ariaPressed = Boolean(saved);
    this.element.classList.toggle("read", Boolean(read));
    if (!verdict) return;
    fill(this.#score, percent(verdict.score)).classList.toggle("under", !verdict.relevant);
    fill(this.#verdict, inOneLine(verdict));
  }
}
