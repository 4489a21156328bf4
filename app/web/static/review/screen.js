// Screening: one paper at a time.

import { get, profileRoute } from "../api.js";
import { titleOf } from "../card.js";
import { empty, field, linkButton } from "../controls.js";
import { fill, h } from "../dom.js";
import { entryOf, keyOf, verdictsOf } from "../entries.js";
import { number } from "../format.js";
import { listenForKeys } from "../keys.js";
import { profileUrl } from "../navigation.js";
import { settled } from "../outbox.js";
import { showError } from "../toast.js";
import { decide, DECIDED, paper, reviewRoute } from "./paper.js";

/** Papers are fetched ahead, so that a slow network delays no decision. */
const PREFETCH_COUNT = 4;
const MAX_REASONS = 9;
const USUAL_REASONS = ["Wrong population", "Wrong intervention", "Wrong outcome", "Wrong study design", "Not a primary study"];

function progressSummary(profile, { screened, documents, included, yours_left, conflicts, stop }) {
  const link = (segments, label) => h("a", { href: profileUrl(profile, ...segments) }, label);
  return [
    h("progress", { max: documents || 1, value: screened, "aria-label": "Screened" }),
    h("span", `${number(screened)} screened, ${number(included)} included, ${number(yours_left)} left for you`),
    conflicts > 0 && link(["papers", "conflict"], `${number(conflicts)} in conflict`),
    stop.safe && h("strong", link(["progress"], "It is safe to stop")),
  ];
}

function nothingLeft(profile, { documents, maybe }) {
  if (!documents) return empty("No papers yet", "Drop the exports of your searches.", linkButton(profileUrl(profile, "records"), "Add records"));
  const [advice, segments] = maybe ? ["Some papers are marked maybe.", ["papers", "maybe"]] : ["You have decided all that you can.", ["progress"]];
  return empty("Nothing left to screen", advice, linkButton(profileUrl(profile, ...segments), maybe ? "See them" : "See the progress"));
}

export async function screen(context) {
  const { profile, signal } = context;
  const [status, view, choices, said] = [h("div.running"), h("article.panel.paper", { tabindex: -1 }), h("div.actions"), h("span", { "aria-live": "polite" })];
  const [reason, note] = [h("input", { maxlength: 200 }), h("input", { maxlength: 2000 })];
  const [history, ending] = [[], h("div")];
  // Each number keeps its reason from one visit to the next.
  const remembered = `tamiz.reasons ${profile.created_at}`;
  let [waiting, reasons, progress, version] = [[], JSON.parse(localStorage.getItem(remembered) ?? "[]"), null, 0];

  function draw() {
    const [current] = waiting;
    view.hidden = controls.hidden = !current;
    if (current && view.dataset.id !== current.document.id) {
      fill(view, paper(current.document, current.verdict)).focus({ preventScroll: true });
      if (view.getBoundingClientRect().top < 0) view.scrollIntoView();
    }
    view.dataset.id = current?.document.id ?? "";
    fill(ending, !current && (progress.yours_left > progress.maybe ? h("p.muted", "Ranking the next papers…") : nothingLeft(profile, progress)));
    undoButton.disabled = !history.length;
  }

  function offerReasons() {
    const known = [...new Set([...reasons, ...USUAL_REASONS, ...progress.reasons])].slice(0, MAX_REASONS);
    if (known.length === choices.children.length) return;
    localStorage.setItem(remembered, JSON.stringify((reasons = known)));
    fill(choices, reasons.map((each, at) => action(`${at + 1}`, each, () => choose("exclude", each))));
  }

  /** The paper in view stays, and those behind it are ranked anew. */
  async function load() {
    const own = ++version;
    await settled();
    if (own !== version) return;
    const [{ items }, latest] = await Promise.all([get(profileRoute(profile, "queue"), { limit: PREFETCH_COUNT }), get(reviewRoute(profile))]);
    const entries = items.map((item) => entryOf(context, item));
    const verdicts = await verdictsOf(entries);
    // Decisions made meanwhile have not reached this order, but an empty screen is worth filling from it.
    if (own !== version && waiting.length) return;
    const passed = new Set([...waiting.slice(0, 1), ...(own === version ? [] : history)].map((entry) => keyOf(entry)));
    const fresh = entries.filter((entry) => !passed.has(keyOf(entry))).map((entry) => ({ ...entry, verdict: verdicts.get(keyOf(entry)) }));
    [waiting, progress] = [[...waiting.slice(0, 1), ...fresh], latest];
    fill(status, progressSummary(profile, progress));
    offerReasons();
    draw();
  }

  function choose(decision, why = reason.value.trim()) {
    const current = waiting.shift();
    if (!current) return;
    history.push({ ...current, reason: reason.value, note: note.value });
    decide(profile, current.document, { decision, reason: why || null, note: note.value.trim() || null }).catch(showError);
    fill(said, `${DECIDED[decision]}: “${titleOf(current.document)}”`);
    reason.value = note.value = "";
    draw();
    load().catch(showError);
  }

  function undo() {
    const last = history.pop();
    if (!last) return;
    decide(profile, last.document, { decision: null }).catch(showError);
    [waiting, reason.value, note.value] = [[last, ...waiting], last.reason, last.note];
    fill(said, "Undid the last decision");
    draw();
    load().catch(showError);
  }

  // The second half of a double click would land on the next paper.
  const action = (key, label, work, kind) =>
    h("button", { type: "button", class: kind, onclick: (event) => event.detail < 2 && work() }, h("kbd", { "aria-hidden": true }, key), label);
  const undoButton = action("u", "Undo", undo);
  const controls = h(
    "div.deciding",
    choices,
    h("div.pair", field("Another reason", reason), field("Note", note)),
  );
  for (const box of [reason, note]) {
    box.addEventListener("keydown", ({ key, isComposing }) => {
      if (isComposing || !["Enter", "Escape"].includes(key)) return;
      view.focus({ preventScroll: true });
      if (key === "Enter" && box === reason && reason.value.trim()) choose("exclude");
    });
  }
  const buttons = [action("i", "Include", () => choose("include"), "primary"), action("e", "Exclude", () => choose("exclude")), action("m", "Maybe", () => choose("maybe")), undoButton];
  const element = h("div", status, view, ending, controls, h("div.bar.deciding", h("div.actions", buttons), h("div.last", said)));
  const legend = listenForKeys(element, signal, [
    ["i", "include", () => choose("include")],
    ["e", "exclude", () => choose("exclude")],
    ["1 2 3 4 5 6 7 8 9", "exclude for a reason", (key) => reasons[key - 1] && choose("exclude", reasons[key - 1])],
    ["r", "another reason", () => reason.focus()],
    ["m", "maybe", () => choose("maybe")],
    ["n", "note", () => note.focus()],
    ["u", "undo", undo],
  ]);
  controls.append(legend);
  await load();
  return element;
}
