import { all, find, route } from "../api.js";
import { articleBody } from "../article.js";
import { byline, titleOf } from "../card.js";
import { empty, linkButton } from "../controls.js";
import { externalLink, h } from "../dom.js";
import { anyHit, withHits } from "../hits.js";
import { searchUrl } from "../navigation.js";
import { voteControls } from "../vote-controls.js";

const NO_HITS = { title: [], text: [] };

/** Only a search gives hits, so this searches the moment of the document's date. */
async function hitsIn({ id, published, arrived_at }, stream, q) {
  const [since, until] = [-1, 2].map((ms) => new Date(Date.parse(published ?? arrived_at) + ms).toISOString());
  const found = await all("documents", { stream: stream.name, q, since, until }).catch(() => []);
  return found.find((each) => each.id === id)?.hits ?? NO_HITS;
}

function metadata(values) {
  const shown = (value) => [value].flat().map((each) => (typeof each === "object" ? JSON.stringify(each) : each)).join(", ");
  const rows = Object.entries(values ?? {}).filter(([name]) => name !== "enclosures").map(([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, shown(value))]);
  return rows.length > 0 && h("div.details", h("dl.reasons", rows));
}

export async function documentPage(context) {
  const { stream, segments: [, id, query] } = context;
  const content = stream && id && (await find(`${route("articles", id)}?stream=${route(stream.name)}`));
  if (!content) return empty("No such document", "It may have been deleted, or its stream is not shared with you.");
  const [hits, { choice, thumbs }] = await Promise.all([query ? hitsIn(content, stream, query) : NO_HITS, voteControls(context, stream)]);
  const title = content.title.trim() && h("h2", { dir: "auto" }, externalLink(content.url, withHits(content.title, hits.title)));
  const article = h(
    "article.card.open",
    { "aria-label": titleOf(content) },
    h("div.content", title, articleBody(content, anyHit(content.text, hits.text), withHits(content.text, hits.text))),
    h("div.byline", byline(content), content.url && externalLink(content.url, "Original")),
    thumbs(content),
    metadata(content.metadata),
  );
  return [choice, article, query && h("div.foot", linkButton(searchUrl(stream.name, query), "Back to the search"))];
}
