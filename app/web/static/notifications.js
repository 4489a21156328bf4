// Digests and pushed matches, by mail or to a chat service.

import { call, get, post, profileRoute } from "./api.js";
import { button, field, form, liveList, panel, row, select } from "./controls.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { isAdmin } from "./streams.js";
import { showToast } from "./toast.js";

const FREQUENCIES = [["day", "A digest every day"], ["week", "A digest every week"], ["match", "Each story at once"]];
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"].map((day) => [day.toLowerCase(), day]);
const HOURS = Array.from({ length: 24 }, (_, hour) => [hour, `${hour}:00`]);
const STATES = { unconfirmed: "Open the link in the first mail to confirm it", paused: "Paused" };

function timing({ every, hour, weekday, timezone, size }) {
  if (every === "match") return "Each story at once";
  return `The best ${size} every ${every === "day" ? "day" : new Map(WEEKDAYS).get(weekday)} at ${hour}:00, ${timezone}`;
}

function adding({ me }, canMail, add) {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const to = h("input", { required: true, type: isAdmin(me) ? "text" : "email", autocapitalize: "off", "data-field": "to" });
  const [every, weekday, hour] = [select(FREQUENCIES), select(WEEKDAYS), select(HOURS, 7)];
  const size = h("input", { type: "number", min: 1, max: 50, value: 5, required: true });
  const [onDay, atHour, howMany] = [field("On", weekday), field("At", hour, timezone), field("Stories", size)];
  function showFields() {
    onDay.hidden = every.value !== "week";
    atHour.hidden = howMany.hidden = every.value === "match";
  }
  every.addEventListener("input", showFields);
  showFields();
  async function submit() {
    await add({ to: to.value, every: every.value, weekday: weekday.value, hour: Number(hour.value), size: Number(size.value), timezone });
    to.value = "";
  }
  const services = "the webhook address of Slack or Discord, or an Apprise URL such as ntfys://ntfy.example/topic.";
  const hint = isAdmin(me) && (canMail ? `A mail address, ${services}` : `Give ${services} For mail, set TAMIZ_SMTP_URL.`);
  const target = h("div.pair", field(isAdmin(me) ? "Send to" : "Mail address", to, hint), field("Send", every));
  return form("Start sending", submit, target, h("div.fields", onDay, atHour, howMany));
}

export async function notificationsPanel(context) {
  const { me, profile, signal } = context;
  const path = (...segments) => profileRoute(profile, "notifications", ...segments);
  let canMail;

  function item(notification) {
    const { id, to, user, state, error, delivered } = notification;
    const sendNow = () => post(path(id, "send")).then(() => showToast("What is waiting goes out within seconds."));
    const remove = () => call("DELETE", path(id)).then(list.show);
    const facts = [user !== me.user && `For ${user}`, timing(notification), STATES[state] ?? `${count(delivered, "story", "stories")} sent`];
    const detail = [facts.filter(Boolean).join(" · "), error && h("span.trouble", error)];
    const canSend = error || (state !== "unconfirmed" && notification.every !== "match");
    return row(to, detail, canSend && button(error ? "Try again" : "Send now", sendNow), button("Remove", remove));
  }

  const list = await liveList(signal, async () => {
    const page = await get(path());
    canMail = page.can_mail;
    return page.items.map(item);
  });
  const add = (wanted) => post(path(), wanted).then(list.show);
  const purpose = h("p.muted", "Get the best few stories that you have not read, with links to vote on each.");
  const otherwise = h("p.muted", "This Tamiz cannot send mail yet. An admin can set that up.");
  return panel("Digests", purpose, list.element, canMail || isAdmin(me) ? adding(context, canMail, add) : otherwise);
}
