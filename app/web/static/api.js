// Calls to /v1. The browser holds the key in two halves: a cookie, and the token kept here.

const TOKEN = "tamiz.token";
const OUTDATED = "Nothing was saved: this was changed in another tab, or by someone else, after you opened it.";

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

export const route = (...steps) => steps.map(encodeURIComponent).join("/");

/** A route of a profile, which may be another user's. */
export const profileRoute = ({ id, user }, ...steps) => `${route("profiles", id, ...steps)}?user=${route(user)}`;

/** `body` is sent as JSON, unless it is a file. `etag` guards an update, and `key` is for signing in. */
export async function call(method, path, { query = {}, body, etag, key, signal } = {}) {
  const url = new URL(`v1/${path}`, document.baseURI);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value != null && value !== "") url.searchParams.append(name, value);
  }
  const headers = key ? { Authorization: `Bearer ${key}` } : { "Tamiz-Token": localStorage.getItem(TOKEN) ?? "" };
  if (etag) headers["If-Match"] = etag;
  const content = body instanceof Blob ? body : JSON.stringify(body);
  let response;
  try {
    response = await fetch(url, { method, headers, signal, body: content, cache: "no-store" });
  } catch (error) {
    throw signal?.aborted ? error : new Refusal(0, "Tamiz does not answer. Check that it is running, and try again.");
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401 && !key) forget();
  if (response.status === 412) throw new Refusal(412, OUTDATED);
  throw new Refusal(response.status, problem.detail ?? `The request failed with status ${response.status}.`);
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

export async function signIn(key) {
  // A header cannot carry other characters, and fetch would report that as a failure of the network.
  if (!/^[ -~]+$/.test(key)) throw new Refusal(401, "That is not a key. Copy it again, with nothing around it.");
  localStorage.setItem(TOKEN, (await call("POST", "sign-in", { key })).token);
}

function forget() {
  localStorage.removeItem(TOKEN);
  dispatchEvent(new Event("changed"));
}

export async function signOut() {
  try {
    await call("DELETE", "sign-in");
  } finally {
    forget();
  }
}
