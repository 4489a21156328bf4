// What the pages need to know about streams: their names, who sees them, and who may add to them.

import { call, find, route } from "./api.js";

export const COMMON = "default";
/** The stream that is made for a reader who only wants feeds of their own. */
const PERSONAL = "personal";

export const isAdmin = (me) => me.roles.includes("admin");
export const ownsStream = (me, stream) => stream.owner === me.user;
export const mayAddFiles = (stream) => stream.role !== "reader";
export const mayAddFeeds = (stream) => (stream.owner ? mayAddFiles(stream) : stream.role === "owner");
export const mayConfigure = (me, stream) => !me.stream && stream.role === "owner";

/** `name` is `default` or OWNER/ID. */
export function streamTitle(me, name) {
  if (name === COMMON) return "Common stream";
  const [owner, id] = name.split("/");
  return owner === me.user ? id : `${id} (${owner})`;
}

/** The stream that a page starts on when its address names none. */
export function initialStream({ streams, lastProfile }) {
  return (
    streams.find(({ name }) => name === lastProfile?.stream) ??
    streams.find(({ documents }) => documents > 0) ??
    streams.find(mayAddFeeds) ??
    streams[0]
  );
}

/** A PUT would replace the members of a stream that exists, so this gives null for one. */
export async function makeStream(me, id) {
  const path = route("streams", `${me.user}/${id}`);
  return (await find(path)) ? null : call("PUT", path, { body: {} });
}

/** Its name, once it exists. */
export async function personalStream(me) {
  await makeStream(me, PERSONAL);
  return `${me.user}/${PERSONAL}`;
}
