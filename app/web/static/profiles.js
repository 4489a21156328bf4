// Naming and making profiles.

import { call, find, route } from "./api.js";
import { go, profileUrl } from "./navigation.js";

export const profileTitle = ({ id, user, shared }) => (shared ? `${id} by ${user}` : id);

export const nameTaken = (id) => new Error(`You already have a profile called “${id}”. Choose another name.`);

/** Make a profile and go to it. A PUT would replace one that exists, so `settings()` is called only if the name is free. */
export async function makeProfile(id, settings) {
  const path = route("profiles", id);
  if (await find(path)) throw nameTaken(id);
  await call("PUT", path, { body: await settings() });
  go(profileUrl({ id }));
}
