// The last few lists stay as they were left, so that Back finds the reader's place in them.

const MAX_PAGES = 5;

/** By the id of their entry in the history. */
const cache = new Map();
let changes = 0;

export function takeCachedPage() {
  const page = cache.get(history.state?.id);
  cache.delete(history.state?.id);
  return page;
}

/** When `signal` says that the page was left, keep it if it is a list, and else call its `end()`. */
export function cacheOnLeave(page, signal) {
  const [id, changesBefore] = [`${performance.timeOrigin} ${performance.now()}`, changes];
  history.replaceState({ id }, "");
  signal.addEventListener("abort", () => {
    if (changes === changesBefore && page.main.querySelector(".card-list")) cache.set(id, { ...page, scrolled: scrollY });
    else page.end();
    evict(cache.size - MAX_PAGES);
  });
}

function evict(count) {
  for (const [id, page] of [...cache].slice(0, Math.max(count, 0))) {
    page.end();
    cache.delete(id);
  }
}

addEventListener("changed", () => {
  changes++;
  evict(cache.size);
});
