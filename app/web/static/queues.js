// What the pages that list a profile's queue have in common.

import { get, route } from "./api.js";
import { empty, linkButton } from "./controls.js";
import { SOURCES } from "./places.js";

const MAX_IN_PAGE = 1000;

/** A deck's `load`, for one of a profile's lists. */
export function loader(profile, list, query) {
  return async (size) => {
    const page = await get(route("profiles", profile.id, list), { ...query, limit: Math.min(size, MAX_IN_PAGE) });
    return { items: page.items, more: page.more && size < MAX_IN_PAGE };
  };
}

/** A deck's `empty`. While the whole stream is empty, that is the thing to mend. */
export function whenEmpty({ may }, ...otherwise) {
  return async () => {
    if ((await get("stats")).documents) return empty(...otherwise);
    const title = "The stream is empty";
    if (!may("ingest")) return empty(title, "Ask an admin to add feeds or files. What suits you will show up here.");
    const advice = "Give Tamiz something to sift. What suits this profile will show up here.";
    return empty(title, advice, linkButton(SOURCES, may("admin") ? "Add feeds or a file" : "Add a file"));
  };
}
