import { all, get, profileRoute, route } from "../api.js";
import { button, linkButton, notice, select, switcher } from "../controls.js";
import { Deck } from "../deck.js";
import { fill, h } from "../dom.js";
import { count, DAY_MS } from "../format.js";
import { profilePlace } from "../places.js";
import { poll } from "../polling.js";
import { loader, whenEmpty } from "../queues.js";
import { complain } from "../toast.js";

const NEAR_MISSES = 5;
const POLL_SECONDS = 3;
const SLOW_POLL_SECONDS = 20;
const PERIOD = "tamiz.days";
const PERIODS = [["", "Any time"], ["1", "Past day"], ["7", "Past week"], ["30", "Past month"]];

function withNearMisses(entries) {
  return entries.slice(0, entries.findLastIndex((entry) => entry.verdict.relevant) + 1 + NEAR_MISSES);
}

function divider(passing) {
  return h("p.divider", passing ? "Under the bar, but closest" : "Nothing unread clears the bar. These come closest");
}

/** By today's model, so it covers what was in the stream before the profile, and reorders with each vote. */
function bestFirst(context, period) {
  const since = () => period.value && new Date(Date.now() - period.value * DAY_MS).toISOString();
  const advice = () => (period.value ? "Nothing is left from this period." : "New matches will show up here.");
  const deck = new Deck(context, {
    load: (size) => loader(context.profile, "queue", { order: "score", group: true, since: since() })(size),
    trim: withNearMisses,
    divider,
    empty: () => whenEmpty(context, "All caught up", advice())(),
  });
  period.addEventListener("change", () => {
    localStorage.setItem(PERIOD, period.value);
    deck.refresh().catch(complain);
  });
  return deck;
}

function delivered(context) {
  const advice = "This lists what passes from now on. The best of what came earlier is waiting.";
  const earlier = linkButton(profilePlace(context.profile), "See the best so far");
  return new Deck(context, {
    load: loader(context.profile, "matches", { order: "newest", group: true }),
    keepsJudged: true,
    empty: whenEmpty(context, "Nothing delivered yet", advice, earlier),
  });
}

/** The latest votes of all members, where one can be found again, changed or withdrawn. */
function voted(context) {
  const { profile } = context;
  const fetched = new Map();
  async function entry([id, votes]) {
    if (!fetched.has(id)) fetched.set(id, votes[0].content ?? (await get(route("documents", id), { stream: profile.stream })));
    const labels = Object.fromEntries(votes.map(({ by, relevant }) => [by, relevant]));
    return { document: fetched.get(id), labels, copies: [] };
  }
  async function load(size) {
    // A member may be unable to fetch the documents from the stream.
    const labels = (await all(profileRoute(profile, "labels"), { full: profile.shared })).filter((label) => !label.set_aside);
    labels.sort((a, b) => Date.parse(b.given_at) - Date.parse(a.given_at));
    const judged = [...Map.groupBy(labels, (label) => label.document)];
    return { items: await Promise.all(judged.slice(0, size).map(entry)), more: judged.length > size };
  }
  const advice = "What you give a thumb is kept here, where you can change your mind.";
  return new Deck(context, { load, keepsJudged: true, empty: whenEmpty(context, "No votes yet", advice) });
}

/** Without access to the stream, the profile's own count serves, which costs more to get. */
async function countArrivals({ profile, stream }) {
  return stream ? (await get("stats", { stream: stream.name })).arrivals : (await get(profileRoute(profile, "stats"))).seen;
}

/** Offers new arrivals, since moving the list under a reader would misplace their next vote. */
function newsOf(deck, seen, context) {
  const place = h("span", { "aria-live": "polite" });
  let offered = seen;
  async function show() {
    seen = offered;
    await deck.refresh();
    fill(place);
  }
  poll(context.stream ? POLL_SECONDS : SLOW_POLL_SECONDS, context.signal, async () => {
    const arrivals = await countArrivals(context);
    if (arrivals === offered) return;
    offered = arrivals;
    if (deck.isEmpty) await show();
    else fill(place, button(`Sift ${count(arrivals - seen, "new document")}`, show, "news"));
  });
  return place;
}

const VIEWS = [["best", "Best first", bestFirst], ["delivered", "As delivered", delivered], ["voted", "Voted", voted]];

export async function inbox(context) {
  const [chosen, , makeDeck] = VIEWS.find(([name]) => name === context.view) ?? VIEWS[0];
  const period = chosen === "best" && select(PERIODS, localStorage.getItem(PERIOD), { "aria-label": "Period" });
  const deck = makeDeck(context, period);
  const arrivals = await countArrivals(context);
  await deck.refresh();
  const links = VIEWS.map(([name, label]) => [profilePlace(context.profile, "inbox", name), label, name === chosen]);
  const news = chosen !== "voted" && newsOf(deck, arrivals, context);
  const toolbar = h("div.toolbar", switcher("segments", "View", links), news, period);
  return [context.profile.note && notice(context.profile.note), toolbar, deck.element];
}
