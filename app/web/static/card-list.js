// A list of documents to read and judge, by thumb or by key. Each action shows at once, and is stored in the background.

import { Card, titleOf, VOTE_MESSAGES } from "./card.js";
import { button } from "./controls.js";
import { recount } from "./counts.js";
import { fill, h } from "./dom.js";
import { entryOf, keyOf, storeMarks, storeVote, verdictsOf } from "./entries.js";
import { listenForKeys } from "./keys.js";
import { settled } from "./outbox.js";
import { showError } from "./toast.js";

const SLIDE = { duration: 200, easing: "cubic-bezier(.2, .7, .2, 1)" };
/** So much of a card must show for a key to act on it. */
const MIN_VISIBLE_PX = 56;
const OPENING_WEIGHT = 0.25;

export class CardList {
  #cards = [];
  #current;
  #history = [];
  #version = 0;
  #list = h("div.cards");
  #foot = h("div.foot");
  #said = h("span", { "aria-live": "polite" });
  #undoButton = h("button", { type: "button", disabled: true, onclick: () => this.#undo() }, "Undo");
  #bar;

  /**
   * `load(size)` gives a page of items, and `empty()` what to show when there are none. Optional:
   * - `end()` follows the last card, and `divider` stands between the new cards and the earlier ones;
   * - `keepsJudged` leaves a card in place after a vote, and `dismisses` lets it go without one;
   * - `marksRead` has a card count as read once it is opened;
   * - `blind` hides what the profile and its other members think, and `explained` spells it out;
   * - `onChange()` is called after each change is stored.
   */
  constructor(context, options) {
    this.context = context;
    this.options = { step: 20, ...options };
    this.size = this.options.step;
    this.element = h("div.card-list", { onresumed: () => this.#rankAgain() }, this.#list, this.#foot);
    const onCurrent = (action) => (key) => this.#isInView(this.#current) ? action(this.#current, key) : this.#selectInView();
    const legend = listenForKeys(this.element, context.signal, [
      ["j k", "move", (key) => this.#move(key === "j" ? 1 : -1)],
      ["o", "read", onCurrent((card) => card.opener.click())],
      ["y n", "more, less", onCurrent((card, key) => this.#voteByKey(card, key === "y"))],
      ...(options.dismisses ? [["d", "dismiss", onCurrent((card) => this.#dismiss(card))]] : []),
      ["s", "save", onCurrent((card) => this.#save(card))],
      ["u", "undo", () => this.#undo()],
      ["w", "why", onCurrent((card) => card.why?.click())],
      ["v", "original", onCurrent((card) => card.original?.click())],
    ]);
    this.#bar = h("div.bar", h("div.last", this.#said, this.#undoButton), legend);
    this.element.append(this.#bar);
  }

  get isEmpty() {
    return this.#cards.length === 0;
  }

  /** Rank from the top again. */
  refresh() {
    return this.#load(() => []);
  }

  /** Push `undo()` on the undo stack, and show the message `said`. */
  remember(said, undo) {
    this.#history.push(undo);
    this.#say(said);
  }

  #say(said) {
    fill(this.#said, said);
    this.#undoButton.disabled = !this.#history.length;
    this.#bar.hidden = this.isEmpty && !said && !this.#history.length;
  }

  /** The cards that `kept()` gives stay as they are, and the rest follow in a fresh order. */
  async #load(kept) {
    const [version, { load, blind, end, empty }] = [++this.#version, this.options];
    const page = await load(this.size);
    const entries = page.items.map((item) => entryOf(this.context, item));
    const verdicts = blind ? new Map() : await verdictsOf([...kept().map(({ entry }) => entry), ...entries]);
    const otherwise = !entries.length && (await empty());
    if (version !== this.#version) return;
    const staying = kept();
    const known = new Set(staying.flatMap(({ entry }) => [entry.document.id, ...entry.copies].map((id) => keyOf(entry, id))));
    for (const card of staying) card.update({ verdict: verdicts.get(keyOf(card.entry)) ?? card.entry.verdict });
    const fresh = entries.filter((entry) => !known.has(keyOf(entry)));
    this.#cards = [...staying, ...fresh.map((entry) => this.#card({ ...entry, verdict: verdicts.get(keyOf(entry)) }))];
    this.#draw(this.#cards.includes(this.#current) ? this.#current : this.#cards[0]);
    fill(this.#foot, this.isEmpty ? otherwise : page.more ? button("Show more", () => this.#showMore()) : end?.());
    this.#say(this.#said.textContent);
  }

  /** What the reader has passed or can see stays where it is, so no card moves under a finger. */
  async #rankAgain() {
    const version = ++this.#version;
    await settled();
    if (version !== this.#version) return;
    const hasSeen = (card) => card === this.#current || card.isOpen || card.element.getBoundingClientRect().top < innerHeight;
    await this.#load(() => this.#cards.slice(0, this.#cards.findLastIndex(hasSeen) + 1)).catch(console.warn);
    this.options.onChange?.();
    recount();
  }

  async #showMore() {
    const shown = this.#cards.length;
    this.size += this.options.step;
    await settled();
    await this.#load(() => this.#cards);
    this.#select(this.#cards[shown] ?? this.#current);
    this.#focus();
  }

  #card(entry) {
    const { explained, dismisses, showsProfile } = this.options;
    const actions = {
      vote: (relevant) => this.#vote(card, card.entry.own === relevant ? null : relevant),
      save: () => this.#save(card),
      open: () => this.#open(card),
      dismiss: dismisses && (() => this.#dismiss(card)),
    };
    const readsStream = this.context.streams.some(({ name }) => name === entry.stream);
    const card = new Card(entry, actions, { explained, showsProfile, readsStream });
    card.element.addEventListener("focusin", () => this.#select(card));
    return card;
  }

  /** Elements that stay are not touched, so that they keep the focus. */
  #draw(current) {
    const tops = new Map([...this.#list.children].map((element) => [element, element.offsetTop]));
    const elements = this.#cards.map(({ element }) => element);
    const earlier = this.#cards.findLastIndex(({ entry }) => entry.new) + 1;
    if (this.options.divider && earlier > 0 && earlier < elements.length) elements.splice(earlier, 0, this.options.divider);
    for (const element of tops.keys()) if (!elements.includes(element)) element.remove();
    elements.forEach((element, at) => this.#list.children[at] === element || this.#list.insertBefore(element, this.#list.children[at]));
    this.#select(current);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const shifts = elements.map((element) => [element, tops.get(element) - element.offsetTop]);
    for (const [element, shift] of shifts) {
      if (shift && Math.abs(shift) < innerHeight / 2) element.animate([{ translate: `0 ${shift}px`, offset: 0 }], SLIDE);
    }
  }

  #select(card) {
    this.#current?.element.removeAttribute("aria-current");
    this.#current = card;
    card?.element.setAttribute("aria-current", "true");
  }

  #focus() {
    this.#current?.element.focus({ preventScroll: true });
  }

  /** A closed card counts only with its top in view, since the rest does not say what it is. */
  #isInView(card) {
    if (!card) return false;
    // Not the bounding box, which is elsewhere while the card slides.
    const top = card.element.offsetTop - scrollY;
    const lowest = Math.min(innerHeight, this.#bar.getBoundingClientRect().top + MIN_VISIBLE_PX / 2) - MIN_VISIBLE_PX;
    return top <= lowest && (card.isOpen ? top + card.element.offsetHeight >= MIN_VISIBLE_PX : top > -MIN_VISIBLE_PX / 4);
  }

  #selectInView() {
    this.#select(this.#cards.find((card) => this.#isInView(card)) ?? this.#current);
    this.#reveal();
  }

  #reveal() {
    this.#focus();
    if (!this.#isInView(this.#current)) this.#current?.element.scrollIntoView({ block: "start" });
  }

  #move(steps) {
    if (!this.#isInView(this.#current)) return this.#selectInView();
    this.#select(this.#cards[this.#cards.indexOf(this.#current) + steps] ?? this.#current);
    if (!this.#current.isOpen) this.#current.element.scrollIntoView({ block: "nearest" });
    this.#reveal();
  }

  #remove(card) {
    const at = this.#cards.indexOf(card);
    this.#cards = this.#cards.filter((each) => each !== card);
    if (at >= 0) this.#draw(this.#cards[Math.min(at, this.#cards.length - 1)]);
  }

  #putBack(card, at) {
    if (!this.#cards.includes(card)) {
      if (this.isEmpty) fill(this.#foot);
      this.#cards = this.#cards.filter(({ entry }) => keyOf(entry) !== keyOf(card.entry)).toSpliced(at, 0, card);
    }
    this.#draw(card);
  }

  /** Make `changes` to a card's entry, and have `store(entry)` send them. If they are refused, they are taken back. */
  #change(card, changes, store, { said, leaves }) {
    const [at, title] = [this.#cards.indexOf(card), `“${titleOf(card.entry.document)}”`];
    const before = Object.fromEntries(Object.keys(changes).map((name) => [name, card.entry[name]]));
    const apply = (values, isGone) => {
      card.update(values);
      if (isGone) this.#remove(card);
      else this.#putBack(card, at);
      this.#reveal();
    };
    const attempt = (values, isGone, onRefusal) => {
      apply(values, isGone);
      store(card.entry).catch((error) => {
        if (error.field === "document") this.#remove(card);
        else onRefusal();
        this.#history = this.#history.filter((each) => each !== undo);
        this.#say("");
        showError(error);
      });
      this.#rankAgain();
    };
    const undo = () => {
      attempt(before, false, () => apply(changes, leaves));
      return `Undid the change to ${title}`;
    };
    attempt(changes, leaves, () => apply(before, false));
    this.remember(`${said} ${title}`, undo);
  }

  #vote(card, own) {
    if (!card.entry.profile) return;
    this.#change(card, { own, weak: null }, storeVote, { said: VOTE_MESSAGES.get(own), leaves: !this.options.keepsJudged });
  }

  /** A key never withdraws a vote, and always moves on. */
  #voteByKey(card, relevant) {
    if (card.entry.own !== relevant) this.#vote(card, relevant);
    if (this.#cards.includes(card)) this.#move(1);
  }

  #save(card) {
    const store = (entry) => storeMarks(entry, { saved: Boolean(entry.saved) });
    this.#change(card, { saved: !card.entry.saved }, store, { said: card.entry.saved ? "No longer saved:" : "Saved" });
  }

  #dismiss(card) {
    const store = (entry) => storeMarks(entry, { read: Boolean(entry.read) });
    this.#change(card, { read: true }, store, { said: "Dismissed", leaves: true });
  }

  async #open(card) {
    if (!this.options.marksRead || card.entry.read) return;
    card.update({ read: true });
    const reply = storeMarks(card.entry, { opened: true });
    recount();
    if ((await reply).labelled.length && card.entry.own === null) card.update({ weak: { relevant: true, weight: OPENING_WEIGHT } });
  }

  #undo() {
    this.#say(this.#history.pop()?.() ?? "There is nothing to undo on this page.");
  }
}
