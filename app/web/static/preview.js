// What a draft profile would have delivered, kept up to date while its form is typed in.

import { call } from "./api.js";
import { byline, titleOf } from "./card.js";
import { fill, h } from "./dom.js";
import { count, number } from "./format.js";
import { sourcesUrl } from "./navigation.js";

const PAUSE_MS = 300;
const SHOWN = 6;
const REQUEST_LIMIT = 40;

function withoutCopies(items) {
  return [...new Map(items.map((entry) => [entry.duplicate_of ?? entry.document.id, entry.document])).values()];
}

function outcome({ items, considered, delivered, per_day, saved }, stream) {
  if (!considered) {
    const advice = stream ? h("a", { href: sourcesUrl(stream) }, "add feeds or a file") : "add feeds or a file";
    return h("p.muted", "There is nothing to try it on yet. Go ahead, and then ", advice, ".");
  }
  const change = saved?.gained + saved?.lost > 0 && h("p.muted", `Against what is saved, ${number(saved.gained)} more and ${number(saved.lost)} fewer.`);
  if (!delivered) {
    return [h("p", `None of ${count(considered, "document")} would pass. Try words that the stories themselves use.`), change];
  }
  const shown = withoutCopies(items).slice(0, SHOWN);
  const rate = per_day < delivered && `, about ${number(per_day)} a day`;
  return [
    h("p", h("strong", `${number(delivered)} of ${count(considered, "document")}`), " would have passed", rate, "."),
    change,
    h("ul.rows", shown.map((each) => h("li", h("bdi.title", titleOf(each)), h("span.byline", byline(each))))),
  ];
}

/**
 * `draft()` gives the body of a preview request, or null while there is too little to go on.
 * Its `stream` is empty for one that is yet to be made.
 */
export function preview(form, draft, signal) {
  const container = h("div", { "aria-live": "polite" });
  let timer, request;

  async function update() {
    request?.abort();
    request = new AbortController();
    const body = draft();
    if (!body) return fill(container, h("p.muted", "As you type, this shows what would have reached you."));
    if (!body.stream) return fill(container, outcome({ considered: 0 }));
    try {
      const options = { body: { ...body, limit: REQUEST_LIMIT }, signal: AbortSignal.any([signal, request.signal]) };
      fill(container, outcome(await call("POST", "preview", options), body.stream));
    } catch (error) {
      if (error.name !== "AbortError") fill(container, h("p.muted", error.message));
    }
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
  update();
  return h("section.panel.preview", h("h2", "Preview"), container);
}
