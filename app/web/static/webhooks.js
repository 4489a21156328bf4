// A profile's webhooks, which carry its matches to other programs.

import { all, call, post, profileRoute } from "./api.js";
import { button, field, form, liveList, panel, row, secretField } from "./controls.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { isAdmin } from "./streams.js";

export async function webhooksPanel({ me, profile, signal }) {
  const path = (...segments) => profileRoute(profile, "webhooks", ...segments);
  const [url, latest] = [h("input", { type: "url", required: true, placeholder: "https://…" }), h("div.outcome")];

  function item({ id, url: address, state, error, delivered, backlog }) {
    const retry = () => post(path(id, "retry")).then(list.show);
    const remove = () => confirm(`Stop posting to ${address}?`) && call("DELETE", path(id)).then(list.show);
    const facts = `${state === "paused" ? "Paused · " : ""}${number(delivered)} sent, ${number(backlog)} waiting`;
    const detail = [facts, error && h("span.trouble", error)];
    return row(address, detail, error && isAdmin(me) && button("Try again", retry), button("Remove", remove));
  }

  async function add() {
    const { secret } = await post(path(), { url: url.value });
    url.value = "";
    fill(latest, secretField("Signing secret", secret, "The receiver checks each message with it."));
    await list.show();
  }

  const list = await liveList(signal, async () => (await all(path())).map(item));
  if (!isAdmin(me) && !list.element.hasChildNodes()) return null;
  const adding = isAdmin(me) && form("Add the webhook", add, field("Webhook address", url));
  return panel("Webhooks", h("p.muted", "For programs: each match is posted as signed JSON."), list.element, adding, latest);
}
