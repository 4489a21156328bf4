// Links that bring a profile's matches to a feed reader.

import { call, get, post, profileRoute } from "./api.js";
import { button, panel, row, secretField } from "./controls.js";
import { fill, h } from "./dom.js";
import { ago } from "./format.js";

export async function atomPanel(profile) {
  const path = (...segments) => profileRoute(profile, "feeds", ...segments);
  const [list, latest] = [h("ul.rows"), h("div.outcome")];

  async function show() {
    const rows = (await get(path())).items.map(({ id, name, created_at }) =>
      row(name || `Link ${id}`, `Made ${ago(created_at)}`, button("Revoke", () => revoke(id))),
    );
    fill(list, rows);
  }

  async function revoke(id) {
    await call("DELETE", path(id));
    if (latest.dataset.feed === id) fill(latest);
    await show();
  }

  async function make() {
    const { id, url } = await post(path());
    latest.dataset.feed = id;
    fill(latest, secretField("Atom link", url, "Whoever has it can read and vote.")).querySelector("input").focus();
    await show();
  }

  await show();
  const purpose = "Read the matches in your own feed reader, with like and dislike links under each.";
  return panel("Atom feed", h("p.muted", purpose), button("Make a link", make), latest, list);
}
