import { get, profileRoute } from "../api.js";
import { CardList } from "../card-list.js";
import { switcher } from "../controls.js";
import { fill, h } from "../dom.js";
import { interval, number, percent } from "../format.js";
import { profileUrl } from "../navigation.js";
import { loader, whenEmpty } from "../queues.js";

const PAGE_SIZE = 5;

function recallSummary({ recall, recall_note, earlier, seen }) {
  const { missed, documents, passing } = earlier;
  // The note's first sentence says what is lacking; the rest is for callers of the API.
  const ofArrivals = recall ? `Recall is about ${percent(recall.value)} (${interval(recall)}). ` : seen > 0 && `${recall_note.split(/(?<=\.) /)[0]} `;
  const [likely, low, high] = [missed?.value, missed?.low, missed?.high].map((share) => number(Math.round(share * (documents - passing))));
  return [ofArrivals, missed && `Of the earlier documents that were held back, you would want about ${likely} (${low} to ${high}).`];
}

function closeCalls(context) {
  const list = new CardList(context, {
    load: loader(context.profile, "queue", { order: "uncertain", group: true }),
    step: PAGE_SIZE,
    empty: whenEmpty(context, "No questions left", "You have judged everything. Come back when more has arrived."),
  });
  return [list, h("p.lead", "The profile is least sure of these, so a thumb here teaches it most.")];
}

async function spotCheck(context) {
  const summary = h("strong");
  async function showRecall() {
    fill(summary, recallSummary(await get(profileRoute(context.profile, "stats"), { earlier: true })));
  }
  const advice = "Nothing unjudged is held back. Come back when more has arrived.";
  const list = new CardList(context, {
    load: loader(context.profile, "queue", { order: "sample" }),
    step: PAGE_SIZE,
    // Seeing the score would sway the very judgement that measures it.
    blind: true,
    onChange: () => showRecall().catch(console.warn),
    empty: whenEmpty(context, "Nothing to check", advice),
  });
  await showRecall();
  const purpose = "Drawn at random from what was held back, to measure what you miss. Judge them all, in order. ";
  return [list, h("p.lead", purpose, summary)];
}

export async function teach(context) {
  const sampling = context.view === "sample";
  const [list, lead] = await (sampling ? spotCheck : closeCalls)(context);
  await list.refresh();
  const views = switcher("segments", "Questions", [
    [profileUrl(context.profile, "teach"), "Close calls", !sampling],
    [profileUrl(context.profile, "teach", "sample"), "Spot check", sampling],
  ]);
  return [h("div.toolbar", views), lead, list.element];
}
