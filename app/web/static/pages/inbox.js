import { all, get, profileRoute, route } from "../api.js";
import { CardList } from "../card-list.js";
import { button, linkButton, notice, select, switcher } from "../controls.js";
import { countOf, recount } from "../counts.js";
import { fill, h } from "../dom.js";
import { count, DAY_MS, number } from "../format.js";
import { NEW_PROFILE, profileUrl } from "../navigation.js";
import { send, settled } from "../outbox.js";
import { firstPage, loader, whenEmpty } from "../queues.js";
import { showError } from "../toast.js";

const PERIOD = "tamiz.days";
const PERIODS = [["", "Any time"], ["1", "Past day"], ["7", "Past week"], ["30", "Past month"]];

const scopeOf = ({ profile }) => ({ profile: profile?.id, user: profile?.user });

function noteVisit(context, position) {
  send("POST", "inbox/visit", { query: { ...scopeOf(context), position } }).catch(console.warn);
  recount();
}

/** Offers new arrivals, since moving the list under a reader would misplace their next vote. */
function newStoriesButton({ profile, profiles, signal }, list, show) {
  const container = h("span", { "aria-live": "polite" });
  const accept = () => show().then(() => fill(container));
  function offer() {
    const found = (profile ? [profile] : profiles).reduce((sum, each) => sum + (countOf(each)?.new ?? 0), 0);
    if (!list.element.isConnected) return;
    if (found && list.isEmpty) return accept().catch(console.warn);
    const label = found ? (profile ? `Show ${count(found, "new story", "new stories")}` : "Show new stories") : "";
    if (container.textContent !== label) fill(container, label && button(label, accept, "news"));
  }
  addEventListener("counted", offer, { signal });
  return container;
}

/** By today's model, so it covers what was in the stream before the profile, and reorders with each vote. */
async function unread(context) {
  const { profile, profiles } = context;
  const [period, counts] = [select(PERIODS, localStorage.getItem(PERIOD), { "aria-label": "Period" }), h("span.muted")];
  // The first reply fixes what is listed and what counts as new, until new stories are asked for.
  let bounds = {};
  const query = () => ({ ...scopeOf(context), since: period.value && new Date(Date.now() - period.value * DAY_MS).toISOString() });

  async function load(size) {
    const page = await firstPage("inbox", { ...query(), ...bounds }, size);
    if (!bounds.position) noteVisit(context, page.position);
    bounds = { position: page.position, last_visit: page.last_visit };
    fill(counts, page.unread > 0 && [page.new > 0 && `${number(page.new)} new, `, `${number(page.unread)} unread`]);
    dismissing.hidden = !page.unread;
    return page;
  }

  async function dismissAll() {
    const { documents, read_at } = await send("POST", "inbox/dismiss", { query: { ...query(), position: bounds.position } });
    const refresh = () => list.refresh().then(recount);
    list.remember(`Dismissed ${count(documents, "story", "stories")}`, () => {
      send("DELETE", "inbox/dismiss", { query: { ...scopeOf(context), read_at } }).then(refresh).catch(showError);
      return "Brought them back";
    });
    await refresh();
  }

  const closest = () => profile && h("a", { href: profileUrl(profile, "held-back") }, "See what came closest");
  const advice = () => (period.value ? "Nothing is left from this period." : "New stories will show up here.");
  const dismissing = button("Dismiss all", dismissAll, "link");
  const list = new CardList(context, {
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
    settled().then(() => list.refresh()).catch(showError);
  });
  await list.refresh();
  const news = newStoriesButton(context, list, async () => {
    bounds = { last_visit: bounds.last_visit };
    await list.refresh();
  });
  return [list, [news, h("div.actions", counts, dismissing, period)]];
}

async function delivered(context) {
  const advice = "This lists what passes from now on. The best of what came earlier is waiting.";
  const earlier = linkButton(profileUrl(context.profile), "See the best so far");
  const list = new CardList(context, {
    load: loader(context.profile, "matches", { order: "newest", group: true, show: "newest" }),
    keepsJudged: true,
    marksRead: true,
    empty: whenEmpty(context, "Nothing delivered yet", advice, earlier),
  });
  const show = () => (noteVisit(context), list.refresh());
  await show();
  return [list, newStoriesButton(context, list, show)];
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
  const list = new CardList(context, { load, keepsJudged: true, empty: whenEmpty(context, "No votes yet", advice) });
  await list.refresh();
  return [list];
}

const VIEWS = [["unread", "Unread", unread], ["delivered", "As delivered", delivered], ["voted", "Voted", voted]];

export async function inbox(context) {
  const [chosen, , view] = VIEWS.find(([name]) => name === context.view) ?? VIEWS[0];
  const [list, tools] = await view(context);
  const links = VIEWS.map(([name, label]) => [profileUrl(context.profile, "inbox", name), label, name === chosen]);
  const toolbar = h("div.toolbar", switcher("segments", "View", links), tools);
  return [context.profile.note && notice(context.profile.note), toolbar, list.element];
}

export async function allProfiles(context) {
  const [list, tools] = await unread(context);
  return [h("div.toolbar", tools), list.element];
}

export async function saved(context) {
  const list = new CardList(context, {
    load: (size) => firstPage("saved", {}, size),
    keepsJudged: true,
    showsProfile: true,
    empty: whenEmpty(context, "Nothing saved yet", "Press the star on a story to keep it here, for as long as you like."),
  });
  await list.refresh();
  return list.element;
}
