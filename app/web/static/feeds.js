// The feeds that the service polls: adding them, changing them, and showing each one's status.

import { call, download, get, route } from "./api.js";
import { button, checkbox, field, form, liveList, panel, row } from "./controls.js";
import { fill, h } from "./dom.js";
import { fileDrop, refusals } from "./file-drop.js";
import { ago, count, number } from "./format.js";
import { mayAddFeeds } from "./streams.js";
import { showError, showToast } from "./toast.js";

const PAGE_SIZE = 100;
const SEARCH_THRESHOLD = 12;
const WHOLE_ARTICLES = "Fetch whole articles";
const PRIVATE_NETWORKS =
  "If Tamiz has a private address, start Miniflux with INTEGRATION_ALLOW_PRIVATE_NETWORKS=1, " +
  "and with FETCHER_ALLOW_PRIVATE_NETWORKS=1 to read a profile's feed.";

function statusText({ kind, state, documents, succeeded_at }) {
  if (state === "new") return kind === "feed" ? "Waiting for the first fetch…" : "Waiting for the first entries";
  const record = `${count(documents, "document")} · ${succeeded_at ? `fetched ${ago(succeeded_at)}` : "never fetched"}`;
  return state === "paused" ? `Paused · ${record}` : record;
}

function details(source, manages) {
  const { kind, state, url, profile, warning } = source;
  return [
    h("span.url", url),
    h("span", statusText(source)),
    source.fetch_pages && h("span", "Whole articles"),
    profile && h("span", "Saves teach ", h("bdi", profile)),
    source.error && h("span.trouble", source.error),
    warning && h("span.warning", warning),
    kind === "miniflux" && state === "new" && manages && h("span.warning", PRIVATE_NETWORKS),
  ];
}

/** In a dialog, which the list's updates leave alone. */
function edit(source, query, show) {
  const isFeed = source.kind === "feed";
  const name = h("input", { required: true, maxlength: 200, value: source.name, "data-field": "name" });
  const url = h("input", { required: true, inputmode: "url", value: source.url, "data-field": "url" });
  const minutes = h("input", { required: true, type: "number", min: 1, value: source.every_minutes, "data-field": "every_minutes" });
  const [pages, paused] = [checkbox(WHOLE_ARTICLES, { checked: source.fetch_pages }), checkbox("Paused", { checked: source.state === "paused" })];
  async function save() {
    const ofFeed = isFeed && { url: url.value.trim(), every_minutes: Number(minutes.value), fetch_pages: pages.control.checked };
    const wanted = Object.entries({ name: name.value.trim(), paused: paused.control.checked, ...ofFeed });
    const before = { ...source, paused: source.state === "paused" };
    await call("PATCH", route("sources", source.id), { query, body: Object.fromEntries(wanted.filter(([key, value]) => before[key] !== value)) });
    dialog.close();
    await show();
  }
  const fields = form("Save", save, field("Name", name), isFeed && [field("Address", url), field("Minutes between fetches", minutes), pages], paused);
  fields.append(button("Cancel", () => dialog.close()));
  const dialog = h("dialog.panel", { "aria-label": "Change the feed", onclose: () => dialog.remove() }, fields);
  document.querySelector("main").append(dialog);
  dialog.showModal();
}

function actions({ id, kind, name }, query, show) {
  async function fetchNow() {
    await call("POST", route("sources", id, "refresh"), { query });
    showToast(`Fetching “${name}”.`);
  }
  async function remove() {
    if (!confirm(`Remove “${name}” from this stream? Its documents stay.`)) return;
    await call("DELETE", route("sources", id), { query });
    await show();
  }
  const change = async () => edit(await get(route("sources", id), query), query, show);
  return [kind === "feed" && button("Fetch now", fetchNow), button("Change", change), button("Remove", remove)];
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
  const [query, manages] = [{ stream: stream.name }, mayAddFeeds(stream)];
  const label = "Find a feed";
  const finder = h("input", { type: "search", placeholder: label, "aria-label": label, oninput: () => show().catch(showError) });
  const further = button("Show more feeds", () => ((limit += PAGE_SIZE), show()), "link");
  const saving = manages && button("Download as OPML", () => download("sources/opml", query, "feeds.opml"), "link");
  const [title, show] = [h("span"), () => list.show()];
  const listing = panel(title, h("div.field", finder));
  let limit = PAGE_SIZE;

  const list = await liveList(signal, async () => {
    const { items } = await get("sources", query);
    const found = items.filter(({ name, url }) => `${name} ${url}`.toLowerCase().includes(finder.value.toLowerCase()));
    found.sort((a, b) => b.failures - a.failures || b.created_at.localeCompare(a.created_at));
    fill(title, count(items.length, "feed"));
    [listing.hidden, finder.parentNode.hidden, further.hidden] = [!items.length, items.length < SEARCH_THRESHOLD && !finder.value, found.length <= limit];
    return found.slice(0, limit).map((source) => row(source.name, details(source, manages), manages && actions(source, query, show)));
  });
  listing.append(list.element, h("div.actions", further, saving));
  return [manages && panel("Add feeds", adding(query, show)), listing];
}
