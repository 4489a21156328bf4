// How much is unread in each profile. A "counted" event tells the page of fresh figures.

import { get, route } from "./api.js";
import { settled } from "./outbox.js";
import { pause, poll } from "./polling.js";

const POLL_SECONDS = 3;
const DEBOUNCE_SECONDS = 0.4;
const MAX_COUNTED = 100;

let [counts, chosen, position, version] = [new Map(), null, null, 0];

export const countOf = ({ user, id }) => counts.get(route(user, id));

async function fetchCounts() {
  const now = await get("inbox/position");
  const { items } = await get("inbox/counts", { limit: MAX_COUNTED });
  const isLeftOut = chosen && !chosen.review && !items.some(({ user, profile }) => user === chosen.user && profile === chosen.id);
  if (isLeftOut) items.push(...(await get("inbox/counts", { profile: chosen.id, user: chosen.user })).items);
  return [now.position, new Map(items.map((count) => [route(count.user, count.profile), count]))];
}

/** Debounced, so that a run of votes is counted once. */
export async function recount() {
  const own = ++version;
  await pause(DEBOUNCE_SECONDS).then(settled);
  const found = own === version && (await fetchCounts().catch(console.warn));
  if (!found || own !== version) return;
  [position, counts] = found;
  dispatchEvent(new Event("counted"));
}

export function watchCounts({ profile, signal }) {
  chosen = profile;
  recount();
  poll(POLL_SECONDS, signal, async () => (await get("inbox/position")).position !== position && recount());
}

addEventListener("changed", () => (counts = new Map()));
