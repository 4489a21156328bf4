// The last few lists stay as they were left, so that Back finds the reader's place in them.

const MAX_KEPT = 5;

/** By the id of their entry in the history. */
const kept = new Map();
let changes = 0;

export function takeKept() {
  const page = kept.get(history.state?.id);
  kept.delete(history.state?.id);
  return page;
}

/** When `signal` says that the page was left, keep it if it is a list, and else call its `end()`. */
export function keep(page, signal) {
  const [id, changesBefore] = [`${performance.timeOrigin} ${performance.now()}`, changes];
  history.replaceState({ id }, "");
  signal.addEventListener("abort", () => {
    if (changes === changesBefore && page.main.querySelector(".deck")) kept.set(id, { ...page, scrolled: scrollY });
    else page.end();
    forget(kept.size - MAX_KEPT);
  });
}

function forget(count) {
  for (const [id, page] of [...kept].slice(0, Math.max(count, 0))) {
    page.end();
    kept.delete(id);
  }
}

addEventListener("changed", () => {
  changes++;
  forget(kept.size);
});
