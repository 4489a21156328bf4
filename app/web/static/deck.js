// A list of documents to judge, by thumb or by key. Each vote teaches the profile and ranks the rest anew.

import { post, profileRoute } from "./api.js";
import { card, SAID, titleOf } from "./card.js";
import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { complain, say } from "./toast.js";

const MAX_VERDICTS = 100;
const SLIDE = { duration: 260, easing: "cubic-bezier(.2, .7, .2, 1)" };
const KEYS = [["j k", "move"], ["y", "more like this"], ["n", "less"], ["u", "undo"], ["w", "why"], ["o", "open"]];

const idOf = (entry) => entry.document.id;

function withVotes(entry, reader) {
  const votes = new Map(Object.entries(entry.labels));
  return { ...entry, own: votes.get(reader) ?? null, others: [...votes].filter(([user]) => user !== reader) };
}

export class Deck {
  #entries = [];
  #cards = new Map();
  #at = 0;
  #votes = [];
  #turn = Promise.resolve();
  #voting = false;
  #list = h("div.cards");
  #foot = h("div.foot");

  /**
   * `load(size)` gives a page of entries, and `empty()` what to show when there are none. Optional:
   * - `trim(entries)` chooses among them, once they have their verdicts;
   * - `divider` stands before the last entries, if those are under the bar;
   * - `keepsJudged` leaves a card in place after a vote;
   * - `blind` hides what the profile and its other members think, and `explained` spells it out;
   * - `onChange()` hears of each vote.
   */
  constructor(context, options) {
    this.context = context;
    this.options = { step: 20, trim: (entries) => entries, ...options };
    this.size = this.options.step;
    this.element = h("div.deck", this.#list, this.#foot);
    addEventListener("keydown", (event) => this.#onKey(event), { signal: context.signal });
  }

  get isEmpty() {
    return this.#entries.length === 0;
  }

  /** Rank from the top again. */
  refresh() {
    return this.#inTurn(() => this.#show([], 0));
  }

  /** One change at a time, so that an undo never overtakes its vote. */
  #inTurn(work) {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #withVerdicts(entries) {
    if (this.options.blind) return entries;
    const verdicts = new Map();
    for (let start = 0; start < entries.length; start += MAX_VERDICTS) {
      const documents = entries.slice(start, start + MAX_VERDICTS).map(idOf);
      const { items, threshold } = await post(profileRoute(this.context.profile, "verdicts"), { documents });
      for (const verdict of items) verdicts.set(verdict.document, { ...verdict, threshold });
    }
    return entries.map((entry) => ({ ...entry, verdict: verdicts.get(idOf(entry)) })).filter((each) => each.verdict);
  }

  /** What the reader has passed stays where it is, so the new order never slips a card in behind them. */
  async #show(passed, at) {
    const { load, trim, empty } = this.options;
    const [page, stays] = [await load(this.size), new Set(passed.map(idOf))];
    const rest = page.items.filter((entry) => !stays.has(idOf(entry)));
    const ranked = await this.#withVerdicts([...passed, ...rest.map((entry) => withVotes(entry, this.context.me.user))]);
    this.#entries = [...ranked.slice(0, passed.length), ...trim(ranked.slice(passed.length))];
    this.#draw();
    this.#select(at);
    const more = page.more && this.#entries.length === ranked.length;
    fill(this.#foot, this.isEmpty ? await empty() : [more && button("Show more", () => this.#showMore()), this.#legend()]);
  }

  #showMore() {
    return this.#inTurn(async () => {
      this.size += this.options.step;
      await this.#show(this.#entries, this.#entries.length);
      this.#focus();
    });
  }

  #legend() {
    const keys = KEYS.map(([keys, meaning]) => h("span", keys.split(" ").map((key) => h("kbd", key)), ` ${meaning}`));
    return h("p.legend", keys);
  }

  #draw() {
    const tops = new Map([...this.#cards].map(([id, element]) => [id, element.offsetTop]));
    this.#cards = new Map(this.#entries.map((entry, at) => [idOf(entry), this.#card(entry, at)]));
    const [cards, { divider }] = [[...this.#cards.values()], this.options];
    const under = divider ? this.#entries.findLastIndex((entry) => entry.verdict.relevant) + 1 : cards.length;
    fill(this.#list, cards.slice(0, under), under < cards.length && divider(under), cards.slice(under));
    if (!tops.size || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [id, element] of this.#cards) {
      const from = tops.has(id) ? { translate: `0 ${tops.get(id) - element.offsetTop}px` } : { opacity: 0 };
      element.animate([{ ...from, offset: 0 }], SLIDE);
    }
  }

  #card(entry, at) {
    const vote = (relevant) => this.#vote(entry, relevant);
    const element = card(this.context, entry, { vote, explained: this.options.explained });
    element.addEventListener("focusin", () => this.#select(at));
    return element;
  }

  get #current() {
    return [...this.#cards.values()][this.#at];
  }

  #select(at) {
    this.#current?.removeAttribute("aria-current");
    this.#at = Math.max(0, Math.min(at, this.#entries.length - 1));
    this.#current?.setAttribute("aria-current", "true");
  }

  #focus() {
    this.#current?.focus({ preventScroll: true });
  }

  #move(steps) {
    this.#select(this.#at + steps);
    this.#focus();
    this.#current?.scrollIntoView({ block: "nearest" });
  }

  async #label(entry, relevant) {
    const { id: profile, user } = this.context.profile;
    await post("feedback", { user, profile, document: idOf(entry), relevant });
    return { ...entry, own: relevant };
  }

  async #vote(entry, wanted) {
    // Until the next card is up, a second press would judge a document that nobody has seen.
    if (this.#voting || !entry) return;
    this.#voting = true;
    const [relevant, element] = [entry.own === wanted ? null : wanted, this.#cards.get(idOf(entry))];
    element.classList.add("judging");
    await this.#inTurn(async () => {
      const at = Math.max(0, this.#entries.findIndex((each) => idOf(each) === idOf(entry)));
      const judged = await this.#label(entry, relevant);
      this.#votes.push({ entry, at });
      say(`${SAID.get(relevant)} “${titleOf(entry.document)}”`, () => this.#undo());
      await this.#showChange(at, this.options.keepsJudged ? [judged] : []);
    }).catch(complain);
    element.classList.remove("judging");
    this.#voting = false;
  }

  #undo() {
    this.#inTurn(async () => {
      if (!this.#votes.length) return say("There is no vote to undo on this page.");
      const { entry, at } = this.#votes.at(-1);
      await this.#label(entry, entry.own);
      this.#votes.pop();
      say(`Undid the vote on “${titleOf(entry.document)}”`);
      await this.#showChange(at, [entry]);
      this.#move(0);
    }).catch(complain);
  }

  async #showChange(at, inPlace) {
    const passed = this.#entries.slice(0, at).filter((each) => !inPlace.some((entry) => idOf(entry) === idOf(each)));
    await this.#show([...passed, ...inPlace], passed.length);
    this.#focus();
    this.options.onChange?.();
  }

  #onKey(event) {
    const elsewhere = !this.element.isConnected || event.target.matches("input, textarea, select");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = {
      j: () => this.#move(1),
      k: () => this.#move(-1),
      y: () => this.#vote(this.#entries[this.#at], true),
      n: () => this.#vote(this.#entries[this.#at], false),
      u: () => this.#undo(),
      w: () => this.#current?.querySelector(".more").click(),
      o: () => this.#current?.querySelector("h2 a")?.click(),
    }[event.key];
    // A key that is held down may move, but never vote.
    if (!action || (event.repeat && !"jk".includes(event.key))) return;
    event.preventDefault();
    action();
  }
}
