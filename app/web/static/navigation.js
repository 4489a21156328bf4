// The inbox's addresses. They live in the fragment, so the server has one page to serve.

import { route } from "./api.js";

export const NEW_PROFILE = "#/new";
export const ALL_PROFILES = "#/all";
export const SAVED = "#/saved";
export const PEOPLE = "#/people";
export const NEW_REVIEW = "#/new-review";
export const SOURCES = "#/sources";
export const NEW_STREAM = "#/new-stream";

export const newProfileUrl = (stream) => `${NEW_PROFILE}/${route(stream)}`;
export const sourcesUrl = (stream, ...segments) => `${SOURCES}/${route(stream, ...segments)}`;
export const searchUrl = (stream, query) => `#/search/${route(stream, query)}`;
export const documentUrl = (stream, id, query = "") => `#/document/${route(stream, id, query)}`;

export function profileUrl({ id, user, shared }, ...segments) {
  return `#/${route(...(shared ? ["shared", user] : ["profiles"]), id, ...segments)}`;
}

export function currentSegments() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

/** The key of a sign-in link, which is then wiped from the address bar. */
export function takeLinkedKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key !== null) history.replaceState(null, "", location.pathname);
  return key;
}

/** After a change: go to a URL, or stay, and draw it from fresh data. */
export function go(url = location.hash) {
  if (url !== location.hash) history.pushState(null, "", url);
  dispatchEvent(new Event("changed"));
}
