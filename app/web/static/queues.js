// What the pages that list a profile's queue have in common.

import { get, profileRoute } from "./api.js";
import { empty, linkButton } from "./controls.js";
import { sourcesUrl } from "./navigation.js";
import { mayAddFeeds, mayAddFiles } from "./streams.js";

const MAX_PAGE_SIZE = 1000;

/** The first `size` items of a list. Past the largest page that the API gives, no more are offered. */
export async function firstPage(path, query, size) {
  const page = await get(path, { ...query, limit: Math.min(size, MAX_PAGE_SIZE) });
  return { ...page, more: page.more && size < MAX_PAGE_SIZE };
}

/** A CardList's `load`, for one of a profile's lists. */
export const loader = (profile, list, query) => (size) => firstPage(profileRoute(profile, list), query, size);

/** A CardList's `empty`. If the whole stream is empty, it says so instead. */
export function whenEmpty({ stream }, ...otherwise) {
  return async () => {
    if (!stream || (await get("stats", { stream: stream.name })).documents) return empty(...otherwise);
    const [title, url] = ["The stream is empty", sourcesUrl(stream.name)];
    if (!mayAddFiles(stream)) {
      const advice = `Ask ${stream.owner ?? "an admin"} to add feeds or files. What suits you will show up here.`;
      return empty(title, advice, linkButton(url, "See the sources"));
    }
    const advice = "Give Tamiz something to sift. What suits this profile will show up here.";
    return empty(title, advice, linkButton(url, mayAddFeeds(stream) ? "Add feeds or a file" : "Add a file"));
  };
}
