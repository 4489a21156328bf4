// The inbox's addresses. They live in the fragment, so the server has one page to serve.

import { route } from "./api.js";

export const NEW_PROFILE = "#/new";
export const ALL_PROFILES = "#/all";
export const SAVED = "#/saved";
export const PEOPLE = "#/people";
export const NEW_REVIEW = "#/new-review";
export const SOURCES = "#/sources";
export const NEW_STREAM = "#/new-stream";

export const newProfilePlace = (stream) => `${NEW_PROFILE}/${route(stream)}`;
export const sourcesPlace = (stream, ...steps) => `${SOURCES}/${route(stream, ...steps)}`;
export const searchPlace = (stream, query) => `#/search/${route(stream, query)}`;
export const documentPlace = (stream, id, query = "") => `#/document/${route(stream, id, query)}`;

export function profilePlace({ id, user, shared }, ...steps) {
  return `#/${route(...(shared ? ["shared", user] : ["profiles"]), id, ...steps)}`;
}

export function currentSteps() {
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

/** After a change: go to a place, or stay, and draw it from fresh data. */
export function go(place = location.hash) {
  if (place !== location.hash) history.pushState(null, "", place);
  dispatchEvent(new Event("changed"));
}
