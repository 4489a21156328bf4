// Calls to /v1. The browser holds the key in two halves: a cookie, and the token kept here.

const TOKEN = "tamiz.token";
const OUTDATED = "Nothing was saved: this was changed in another tab, or by someone else, after you opened it.";
const GONE = {
  document: "This story is no longer stored.",
  profile: "This profile was renamed or deleted, or is no longer shared with you.",
  stream: "This stream was deleted, or is no longer shared with you.",
};
const FOR_PROGRAMS = /\/v1\/|`[a-z_]+`/;

// A tab keeps the token that it began with, so that it never acts for whoever signs in in another.
let token = localStorage.getItem(TOKEN);

export class ApiError extends Error {
  constructor(status, detail, field) {
    super(detail);
    Object.assign(this, { status, field });
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;
export const isSuperseded = () => token !== localStorage.getItem(TOKEN);

export function adoptToken() {
  token = localStorage.getItem(TOKEN);
  sessionStorage.clear();
}

export const route = (...segments) => segments.map(encodeURIComponent).join("/");

/** A route of a profile, which may be another user's. */
export const profileRoute = ({ id, user }, ...segments) => `${route("profiles", id, ...segments)}?user=${route(user)}`;

/** The API's own words, without the name of the field and the advice that is meant for programs. */
function inPlainWords(status, { detail, field }) {
  if (status === 412) return OUTDATED;
  if (status === 404 && Object.hasOwn(GONE, field)) return GONE[field];
  if (!detail) return "Tamiz does not answer. Check that it is running, and try again.";
  const sentences = (detail.startsWith(`${field}: `) ? detail.slice(field.length + 2) : detail).split(/(?<=\.) /);
  const said = sentences.filter((each, at) => at === 0 || !FOR_PROGRAMS.test(each)).join(" ").replace(/^Input should/, "It must");
  return /^[a-z]+ /.test(said) ? said[0].toUpperCase() + said.slice(1) : said;
}

async function respond(method, path, { query = {}, body, etag, key, signal }) {
  if (!key && isSuperseded()) throw new ApiError(401, "This tab is no longer signed in.");
  const url = new URL(`v1/${path}`, document.baseURI);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value != null && value !== "") url.searchParams.append(name, value);
  }
  const headers = key ? { Authorization: `Bearer ${key}` } : { "Tamiz-Token": token ?? "" };
  if (etag) headers["If-Match"] = etag;
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const sent = token;
  const response = await fetch(url, { method, headers, signal, body: content, cache: "no-store" });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  // A late refusal must not clear the sign-in page, or end the next person's visit.
  if (response.status === 401 && !key && sent && sent === token && !isSuperseded()) forget();
  throw new ApiError(response.status, inPlainWords(response.status, problem), problem.field);
}

/** `body` is sent as JSON, unless it is a file. `etag` guards an update, and `key` is for signing in. */
export async function call(method, path, options = {}) {
  try {
    const response = await respond(method, path, options);
    return response.status === 204 ? null : await (options.asBlob ? response.blob() : response.json());
  } catch (error) {
    throw error instanceof ApiError || error.name === "AbortError" ? error : new ApiError(0, inPlainWords(0, {}));
  }
}

export const get = (path, query) => call("GET", path, { query });
export const post = (path, body) => call("POST", path, { body });

/** Null for what does not exist. */
export const find = (path) => get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** Every item of a list, whatever the number of pages. */
export async function all(path, query) {
  const items = [];
  for (let page = { more: true }; page.more; items.push(...page.items)) {
    page = await get(path, { ...query, limit: 1000, after: page.cursor });
  }
  return items;
}

export function saveFile(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A plain link could not send the token. */
export const download = async (path, query, name) => saveFile(await call("GET", path, { query, asBlob: true }), name);

export async function signIn(key) {
  // A header cannot carry other characters, and fetch would report that as a failure of the network.
  if (!/^[ -~]+$/.test(key)) throw new ApiError(401, "That is not a key. Copy it again, with nothing around it.");
  localStorage.setItem(TOKEN, (await call("POST", "sign-in", { key })).token);
  adoptToken();
}

function forget() {
  if (!token && !localStorage.getItem(TOKEN)) return;
  localStorage.removeItem(TOKEN);
  adoptToken();
  dispatchEvent(new Event("changed"));
}

export async function signOut() {
  try {
    await call("DELETE", "sign-in");
  } finally {
    forget();
  }
}

addEventListener("storage", () => isSuperseded() && dispatchEvent(new Event("changed")));
