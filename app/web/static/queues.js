// What the pages that list a profile's queue have in common.

import { get, profileRoute } from "./api.js";
import { empty, linkButton } from "./controls.js";
import { sourcesPlace } from "./places.js";
import { mayAddFeeds, mayAddFiles } from "./streams.js";

export const MAX_IN_PAGE = 1000;

/** A deck's `load`, for one of a profile's lists. */
export function loader(profile, list, query) {
  return async (size) => {
    const page = await get(profileRoute(profile, list), { ...query, limit: Math.min(size, MAX_IN_PAGE) });
    return { items: page.items, more: page.more && size < MAX_IN_PAGE };
  };
}

/** A deck's `empty`. While the whole stream is empty, that is the thing to mend. */
export function whenEmpty({ stream }, ...otherwise) {
  return async () => {
    if (!stream || (await get("stats", { stream: stream.name })).documents) return empty(...otherwise);
    const [title, place] = ["The stream is empty", sourcesPlace(stream.name)];
    if (!mayAddFiles(stream)) {
      const advice = `Ask ${stream.owner ?? "an admin"} to add feeds or files. What suits you will show up here.`;
      return empty(title, advice, linkButton(place, "See the sources"));
    }
    const advice = "Give Tamiz something to sift. What suits this profile will show up here.";
    return empty(title, advice, linkButton(place, mayAddFeeds(stream) ? "Add feeds or a file" : "Add a file"));
  };
}
