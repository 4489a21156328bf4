import { get } from "../api.js";
import { byline, MAX_TITLE_LENGTH, titleOf } from "../card.js";
import { button, empty, field, form, nameInput, panel, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { aroundHits, withHits } from "../hits.js";
import { documentUrl, go, searchUrl } from "../navigation.js";
import { makeProfile } from "../profiles.js";
import { initialStream, streamTitle } from "../streams.js";
import { voteControls } from "../vote-controls.js";

export const QUERY_HINT = 'Such as: Texaco AND (acqui* OR "takeover bid") NOT source:adverts';

function queryForm({ me, streams }, stream, query) {
  const box = h("input", { type: "search", value: query, dir: "auto", autofocus: !query });
  const choice = select(streams.map(({ name }) => [name, streamTitle(me, name)]), stream.name);
  const submit = () => go(searchUrl(choice.value, box.value.trim()));
  return form("Search", submit, field("Query", box, QUERY_HINT), streams.length > 1 && field("Stream", choice));
}

function savePanel(stream, query) {
  const name = nameInput({ required: true });
  const save = () => makeProfile(name.value.trim(), () => ({ stream: stream.name, rules: { always: query } }));
  const purpose = "The profile delivers every new match of this query. Thumbs up teach it to find more.";
  return panel("Keep this search", form("Save as a profile", save, field("Name", name, purpose)));
}

function result(found, url, thumbs) {
  const title = found.title.trim() && withHits(found.title, found.hits.title, 0, MAX_TITLE_LENGTH);
  return h(
    "article.card",
    { "aria-label": titleOf(found) },
    h(
      "div.content",
      title && h("h2", { dir: "auto" }, h("a", { href: url }, title)),
      h("p.text", { dir: "auto" }, aroundHits(found.text, found.hits.text)),
    ),
    h("div.byline", byline(found), !title && h("a", { href: url }, "Read")),
    thumbs,
  );
}

async function results(context, stream, query) {
  const [{ choice, thumbs }, list, foot] = [await voteControls(context, stream), h("div.cards"), h("div.foot")];
  async function showPage(after) {
    const { items, cursor, more } = await get("documents", { stream: stream.name, q: query, after });
    list.append(...items.map((each) => result(each, documentUrl(stream.name, each.id, query), thumbs(each))));
    const nothing = !list.hasChildNodes() && empty("Nothing matches", "Words are matched whole. End one with * to allow any ending.");
    fill(foot, more ? button("Show more", () => showPage(cursor)) : nothing);
  }
  await showPage();
  return [list.hasChildNodes() && choice, h("div.card-list", list, foot), query && savePanel(stream, query)];
}

export async function search(context) {
  const [stream, query = ""] = [context.stream ?? initialStream(context), context.segments[1]];
  if (!stream) return empty("Nothing to search", "You have no stream to read.");
  const found = await results(context, stream, query).catch((error) => {
    if (error.status !== 422) throw error;
    return h("p.refusal", { role: "alert" }, `The query has a fault. ${error.message}`);
  });
  return [h("div.panel", queryForm(context, stream, query)), found];
}
