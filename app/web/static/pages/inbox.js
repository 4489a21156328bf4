import { all, get, profileRoute, route } from "../api.js";
import { button, linkButton, notice, select, switcher } from "../controls.js";
import { countOf, recount } from "../counts.js";
import { Deck } from "../deck.js";
import { fill, h } from "../dom.js";
import { count, DAY_MS, number } from "../format.js";
import { send, settled } from "../outbox.js";
import { NEW_PROFILE, profilePlace } from "../places.js";
import { loader, MAX_IN_PAGE, whenEmpty } from "../queues.js";
import { complain } from "../toast.js";

const PERIOD = "tamiz.days";
const PERIODS = [["", "Any time"], ["1", "Past day"], ["7", "Past week"], ["30", "Past month"]];

const scopeOf = ({ profile }) => ({ profile: profile?.id, user: profile?.user });

function noteVisit(context, position) {
  send("POST", "inbox/visit", { query: { ...scopeOf(context), position } }).catch(console.warn);
  recount();
}

/** Offers new arrivals, since moving the list under a reader would misplace their next vote. */
function newsOf({ profile, profiles, signal }, deck, show) {
  const place = h("span", { "aria-live": "polite" });
  const accept = () => show().then(() => fill(place));
  function offer() {
    const found = (profile ? [profile] : profiles).reduce((sum, each) => sum + (countOf(each)?.new ?? 0), 0);
    if (!deck.element.isConnected) return;
    if (found && deck.isEmpty) return accept().catch(console.warn);
    const label = found ? (profile ? `Show ${count(found, "new story", "new stories")}` : "Show new stories") : "";
    if (place.textContent !== label) fill(place, label && button(label, accept, "news"));
  }
  addEventListener("counted", offer, { signal });
  return place;
}

/** By today's model, so it covers what was in the stream before the profile, and reorders with each vote. */
async function unread(context) {
  const { profile, profiles } = context;
  const [period, tally] = [select(PERIODS, localStorage.getItem(PERIOD), { "aria-label": "Period" }), h("span.muted")];
  // The first reply fixes what is listed and what counts as new, until new stories are asked for.
  let bounds = {};
  const query = () => ({ ...scopeOf(context), since: period.value && new Date(Date.now() - period.value * DAY_MS).toISOString() });

  async function load(size) {
    const page = await get("inbox", { ...query(), ...bounds, limit: Math.min(size, MAX_IN_PAGE) });
    if (!bounds.position) noteVisit(context, page.position);
    bounds = { position: page.position, last_visit: page.last_visit };
    fill(tally, page.unread > 0 && [page.new > 0 && `${number(page.new)} new, `, `${number(page.unread)} unread`]);
    dismissing.hidden = !page.unread;
    return { items: page.items, more: page.more && size < MAX_IN_PAGE };
  }

  async function dismissAll() {
    const { documents, read_at } = await send("POST", "inbox/dismiss", { query: { ...query(), position: bounds.position } });
    const refresh = () => deck.refresh().then(recount);
    deck.remember(`Dismissed ${count(documents, "story", "stories")}`, () => {
      send("DELETE", "inbox/dismiss", { query: { ...scopeOf(context), read_at } }).then(refresh).catch(complain);
      return "Brought them back";
    });
    await refresh();
  }

  const closest = () => profile && h("a", { href: profilePlace(profile, "held-back") }, "See what came closest");
  const advice = () => (period.value ? "Nothing is left from this period." : "New stories will show up here.");
  const dismissing = button("Dismiss all", dismissAll, "link");
  const deck = new Deck(context, {
    load,
    dismisses: true,
    marksRead: true,
    showsProfile: !profile,
    divider: h("p.divider", "From before your last visit"),
    end: () => h("p.divider", h("span", "That is all. ", closest())),
    empty: () => whenEmpty(context, "All caught up", advice(), profiles.length ? closest() : linkButton(NEW_PROFILE, "Make a profile"))(),
  });
  period.addEventListener("change", () => {
    localStorage.setItem(PERIOD, period.value);
    settled().then(() => deck.refresh()).catch(complain);
  });
  await deck.refresh();
  const news = newsOf(context, deck, async () => {
    bounds = { last_visit: bounds.last_visit };
    await deck.refresh();
  });
  return [deck, [news, h("div.actions", tally, dismissing, period)]];
}

async function delivered(context) {
  const advice = "This lists what passes from now on. The best of what came earlier is waiting.";
  const earlier = linkButton(profilePlace(context.profile), "See the best so far");
  const deck = new Deck(context, {
    load: loader(context.profile, "matches", { order: "newest", group: true, show: "newest" }),
    keepsJudged: true,
    marksRead: true,
    empty: whenEmpty(context, "Nothing delivered yet", advice, earlier),
  });
  const show = () => (noteVisit(context), deck.refresh());
  await show();
  return [deck, newsOf(context, deck, show)];
}

/** The latest votes of all members, where one can be found again, changed or withdrawn. */
async function voted(context) {
  const { profile } = context;
  const fetched = new Map();
  async function item([id, votes]) {
    if (!fetched.has(id)) fetched.set(id, await get(route("articles", id), scopeOf(context)));
    const byUser = (name, some) => Object.fromEntries(some.map((vote) => [vote.by, vote[name]]));
    const weights = byUser("weight", votes.filter(({ weight }) => weight < 1));
    return { document: fetched.get(id), labels: byUser("relevant", votes), weights, saved: fetched.get(id).saved, copies: [] };
  }
  async function load(size) {
    const labels = (await all(profileRoute(profile, "labels"))).filter((label) => !label.set_aside);
    labels.sort((a, b) => Date.parse(b.given_at) - Date.parse(a.given_at));
    const judged = [...Map.groupBy(labels, (label) => label.document)];
    return { items: await Promise.all(judged.slice(0, size).map(item)), more: judged.length > size };
  }
  const advice = "What you give a thumb is kept here, where you can change your mind.";
  const deck = new Deck(context, { load, keepsJudged: true, empty: whenEmpty(context, "No votes yet", advice) });
  await deck.refresh();
  return [deck];
}

const VIEWS = [["unread", "Unread", unread], ["delivered", "As delivered", delivered], ["voted", "Voted", voted]];

export async function inbox(context) {
  const [chosen, , view] = VIEWS.find(([name]) => name === context.view) ?? VIEWS[0];
  const [deck, tools] = await view(context);
  const links = VIEWS.map(([name, label]) => [profilePlace(context.profile, "inbox", name), label, name === chosen]);
  const toolbar = h("div.toolbar", switcher("segments", "View", links), tools);
  return [context.profile.note && notice(context.profile.note), toolbar, deck.element];
}

export async function allProfiles(context) {
  const [deck, tools] = await unread(context);
  return [h("div.toolbar", tools), deck.element];
}

export async function saved(context) {
  const deck = new Deck(context, {
    load: (size) => get("saved", { limit: Math.min(size, MAX_IN_PAGE) }),
    keepsJudged: true,
    showsProfile: true,
    empty: whenEmpty(context, "Nothing saved yet", "Press the star on a story to keep it here, for as long as you like."),
  });
  await deck.refresh();
  return deck.element;
}
