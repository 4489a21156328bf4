// The sidebar: search, profiles, sources and signing out. On a phone it folds into a bar.

import { signOut } from "./api.js";
import { button } from "./controls.js";
import { countOf, watchCounts } from "./counts.js";
import { fill, h, icon } from "./dom.js";
import { number } from "./format.js";
import { ALL_PROFILES, go, NEW_PROFILE, NEW_REVIEW, PEOPLE, profileUrl, SAVED, searchUrl, SOURCES } from "./navigation.js";
import { initialStream, isAdmin, streamTitle } from "./streams.js";

const SEARCH_THRESHOLD = 12;
const MAX_LISTED = 100;

export const brand = () => [h("img", { src: import.meta.resolve("./logo.svg"), alt: "", width: 28, height: 28 }), "Tamiz"];

function link(href, current, ...children) {
  return h("li", h("a", { href, "aria-current": current ? "page" : null }, children));
}

function badge({ unread, new: fresh }) {
  if (fresh) return h("span.tag.new", { title: `${number(unread)} unread` }, `${number(fresh)} new`);
  return unread > 0 && h("span.count", { title: "Unread" }, number(unread));
}

function profileLink(profile, chosen, signal) {
  const [{ id, user, shared }, badges] = [profile, h("span.badges")];
  function show() {
    const counted = countOf(profile);
    const [condition] = (counted ?? profile).conditions;
    fill(badges, condition && h("span.tag.warn", condition), counted && badge(counted));
  }
  addEventListener("counted", show, { signal });
  show();
  return link(profileUrl(profile), profile === chosen, h("bdi", id, shared && h("small", ` by ${user}`)), badges);
}

function profileList({ me, profiles, profile: chosen, signal }) {
  const list = h("ul.plain.profiles");
  const groupOf = ({ stream, review }) => (review ? "Reviews" : streamTitle(me, stream));
  const grouped = new Set(profiles.map(groupOf)).size > 1;
  const show = (words) => {
    const found = profiles.filter(({ id }) => id.toLowerCase().includes(words.toLowerCase()));
    const groups = [...Map.groupBy(found.slice(0, MAX_LISTED), groupOf)].map(([name, some]) => [
      grouped && h("li.group", h("bdi", name)),
      some.map((profile) => profileLink(profile, chosen, signal)),
    ]);
    fill(list, groups, found.length > MAX_LISTED && h("li.muted", `and ${found.length - MAX_LISTED} more`));
  };
  show("");
  const label = "Find a profile";
  const oninput = (event) => show(event.target.value);
  const search = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  return [h("p.heading", "Profiles"), profiles.length > SEARCH_THRESHOLD && search, list];
}

function searchBox(context) {
  const [stream, label] = [context.stream ?? initialStream(context), "Search documents"];
  const box = h("input", { type: "search", placeholder: label, "aria-label": label, dir: "auto" });
  function onsubmit(event) {
    event.preventDefault();
    go(searchUrl(stream.name, box.value.trim()));
  }
  return stream && h("form", { role: "search", onsubmit }, box);
}

export function sidebar(context, section) {
  const { me, profiles } = context;
  watchCounts(context);
  const onclick = () => (toggle.ariaExpanded = toggle.ariaExpanded !== "true");
  const toggle = h("button.menu", { "aria-label": "Menu", "aria-expanded": false, onclick }, icon("menu"));
  return h(
    "header.sidebar",
    h("a.brand", { href: "#/" }, brand()),
    toggle,
    h(
      "nav",
      { "aria-label": "Main" },
      searchBox(context),
      profiles.length > 0 && [
        h("ul.plain", link(ALL_PROFILES, section === "all", icon("tray"), "All profiles"), link(SAVED, section === "saved", icon("star"), "Saved")),
        profileList(context),
      ],
      h(
        "ul.plain",
        link(NEW_PROFILE, section === "new", icon("plus"), "New profile"),
        !me.stream && link(NEW_REVIEW, section === "new-review", icon("plus"), "New review"),
        link(SOURCES, section === "sources", icon("feed"), "Sources"),
        isAdmin(me) && link(PEOPLE, section === "people", icon("person"), "People"),
      ),
      h("div.account", h("bdi", me.user, isAdmin(me) && " (admin)"), button("Sign out", signOut, "link")),
    ),
  );
}
