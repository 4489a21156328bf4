// The items of a list as a CardList needs them, and how a change to one is stored.

import { post, profileRoute } from "./api.js";
import { send } from "./outbox.js";

const MAX_VERDICTS = 100;

/** Gives an item its profile, its stream and the reader's own vote. A weak label, as from opening, is not shown as a vote. */
export function entryOf({ me, profile: current, profiles }, item) {
  const profile = current ?? profiles.find(({ id, user }) => id === item.profile && user === item.user);
  const [votes, weights] = [item.labels, item.weights ?? {}].map((byUser) => new Map(Object.entries(byUser)));
  const [label, weight] = [votes.get(me.user) ?? null, weights.get(me.user)];
  const others = [...votes].filter(([user]) => user !== me.user && !weights.has(user));
  const weak = weight && { relevant: label, weight };
  return { read: Boolean(item.read_at), saved: Boolean(item.saved_at), ...item, profile, stream: item.stream ?? profile.stream, own: weak ? null : label, weak, others };
}

export const keyOf = ({ stream, document }, id = document.id) => `${stream}\n${id}`;

/** By key, what each entry's profile thinks of it now. */
export async function verdictsOf(entries) {
  const verdicts = new Map();
  async function ask([profile, some]) {
    const ids = [...new Set(some.map(({ document }) => document.id))];
    for (let start = 0; profile && start < ids.length; start += MAX_VERDICTS) {
      const { items, threshold } = await post(profileRoute(profile, "verdicts"), { documents: ids.slice(start, start + MAX_VERDICTS) });
      for (const verdict of items) verdicts.set(keyOf(some[0], verdict.document), { ...verdict, threshold });
    }
  }
  await Promise.all([...Map.groupBy(entries, ({ profile }) => profile)].map(ask));
  return verdicts;
}

export function storeVote({ profile: { id, user }, document, own, weak }) {
  return send("POST", "feedback", { body: { user, profile: id, document: document.id, relevant: own, ...(own === null && weak) } });
}

export function storeMarks({ profile, stream, document }, marks) {
  const where = profile ? { profile: profile.id, user: profile.user } : { stream };
  return send("POST", "marks", { body: { documents: [document.id], ...where, ...marks } });
}
