// The feeds that the service polls: adding them, and seeing how each one fares.

import { call, get, route } from "./api.js";
import { button, checkbox, field, form, panel, row } from "./controls.js";
import { fill, h } from "./dom.js";
import { fileDrop, refusals } from "./file-drop.js";
import { ago, count, number } from "./format.js";
import { poll } from "./polling.js";
import { mayAddFeeds } from "./streams.js";
import { complain, say } from "./toast.js";

const POLL_SECONDS = 2;
const MAX_LISTED = 200;
const WHOLE_ARTICLES = "Fetch whole articles";
const PRIVATE_NETWORKS =
  "If Tamiz has a private address, start Miniflux with INTEGRATION_ALLOW_PRIVATE_NETWORKS=1, " +
  "and with FETCHER_ALLOW_PRIVATE_NETWORKS=1 to read a profile's feed.";

function standing({ kind, state, documents, succeeded_at }) {
  if (state === "new") return kind === "feed" ? "Waiting for the first fetch…" : "Waiting for the first entries";
  const record = `${count(documents, "document")} · ${succeeded_at ? `fetched ${ago(succeeded_at)}` : "never fetched"}`;
  return state === "paused" ? `Paused · ${record}` : record;
}

function pagesSwitch({ id, fetch_pages }, query) {
  async function onchange({ target: box }) {
    try {
      // With the attribute in step, the list is not drawn again and the box keeps the focus.
      box.defaultChecked = (await call("PATCH", route("sources", id), { query, body: { fetch_pages: box.checked } })).fetch_pages;
    } catch (error) {
      box.checked = box.defaultChecked;
      complain(error);
    }
  }
  return checkbox(WHOLE_ARTICLES, { checked: fetch_pages, onchange });
}

function details(source, query, manages) {
  const { kind, state, url, profile, warning } = source;
  return [
    h("span.url", url),
    h("span", standing(source)),
    kind === "feed" && manages && pagesSwitch(source, query),
    profile && h("span", "Saves teach ", h("bdi", profile)),
    source.error && h("span.trouble", source.error),
    warning && h("span.warning", warning),
    kind === "miniflux" && state === "new" && manages && h("span.warning", PRIVATE_NETWORKS),
  ];
}

function actions({ id, kind, name }, query, show) {
  async function fetchNow() {
    await call("POST", route("sources", id, "refresh"), { query });
    say(`Fetching “${name}”.`);
  }
  async function remove() {
    if (!confirm(`Remove “${name}” from this stream? Its documents stay.`)) return;
    await call("DELETE", route("sources", id), { query });
    await show();
  }
  return [kind === "feed" && button("Fetch now", fetchNow), button("Remove", remove)];
}

function adding(query, show) {
  const url = h("input", { inputmode: "url", autocapitalize: "off", required: true, placeholder: "https://…" });
  const pages = checkbox(WHOLE_ARTICLES);
  async function add() {
    await call("POST", "sources", { query, body: { url: url.value.trim(), fetch_pages: pages.control.checked } });
    url.value = "";
    await show();
  }
  async function importOpml(file) {
    const { added, known, refused } = await call("POST", "sources/opml", { query, body: file });
    await show();
    const causes = refused.map(({ line, name, detail }) => `${name}, line ${line}: ${detail}`);
    return [`Added ${count(added, "feed")}; ${number(known)} already here.`, refusals(causes, causes.length)];
  }
  return h(
    "div.pair",
    form("Add the feed", add, field("Address of a feed, or of its site", url), pages),
    fileDrop("Or drop an OPML file", "Most feed readers export one", importOpml),
  );
}

/** The panel that adds feeds, for those who may, and the one that lists them. */
export async function feedPanels(stream, signal) {
  const [list, query, manages] = [h("div"), { stream: stream.name }, mayAddFeeds(stream)];
  let drawn;
  async function show() {
    const { items } = await get("sources", query);
    const listed = items.toSorted((a, b) => b.failures - a.failures || b.created_at.localeCompare(a.created_at));
    const rows = listed.slice(0, MAX_LISTED).map((source) =>
      row(source.name, details(source, query, manages), manages && actions(source, query, show)),
    );
    const rest = items.length > MAX_LISTED && h("li.muted", `and ${number(items.length - MAX_LISTED)} more`);
    const fresh = h("ul.rows", rows, rest);
    // Drawing what has not changed would take the focus from its buttons.
    if (drawn?.isEqualNode(fresh)) return;
    drawn = fresh;
    fill(list, items.length > 0 && panel(count(items.length, "feed"), fresh));
  }
  await show();
  poll(POLL_SECONDS, signal, show);
  return [manages && panel("Add feeds", adding(query, show)), list];
}
