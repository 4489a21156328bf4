// The way round: search, profiles, sources and signing out. On a phone it folds into a bar.

import { signOut } from "./api.js";
import { button } from "./controls.js";
import { fill, h, icon } from "./dom.js";
import { go, NEW_PROFILE, profilePlace, searchPlace, SOURCES } from "./places.js";
import { likeliestStream, streamTitle } from "./streams.js";

const SEARCH_FROM = 12;
const MAX_LISTED = 100;

export const brand = () => [h("img", { src: "static/logo.svg", alt: "", width: 28, height: 28 }), "Tamiz"];

function link(href, current, ...children) {
  return h("li", h("a", { href, "aria-current": current ? "page" : null }, children));
}

function profileLink(profile, chosen) {
  const { id, user, shared, conditions } = profile;
  const warning = conditions.length > 0 && h("span.tag.warn", conditions[0]);
  return link(profilePlace(profile), profile === chosen, h("bdi", id, shared && h("small", ` by ${user}`)), warning);
}

function profileList(me, profiles, chosen) {
  const list = h("ul.plain");
  const grouped = profiles.some(({ stream }) => stream !== profiles[0].stream);
  const show = (words) => {
    const found = profiles.filter(({ id }) => id.toLowerCase().includes(words.toLowerCase()));
    const groups = [...Map.groupBy(found.slice(0, MAX_LISTED), ({ stream }) => stream)].map(([stream, some]) => [
      grouped && h("li.group", h("bdi", streamTitle(me, stream))),
      some.map((profile) => profileLink(profile, chosen)),
    ]);
    fill(list, groups, found.length > MAX_LISTED && h("li.muted", `and ${found.length - MAX_LISTED} more`));
  };
  show("");
  const label = "Find a profile";
  const oninput = (event) => show(event.target.value);
  const search = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  return [h("p.heading", "Profiles"), profiles.length > SEARCH_FROM && search, list];
}

function searchBox(context) {
  const [stream, label] = [context.stream ?? likeliestStream(context), "Search documents"];
  const box = h("input", { type: "search", placeholder: label, "aria-label": label, dir: "auto" });
  function onsubmit(event) {
    event.preventDefault();
    go(searchPlace(stream.name, box.value.trim()));
  }
  return stream && h("form", { role: "search", onsubmit }, box);
}

export function sidebar(context, section) {
  const { me, profiles, profile } = context;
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
      profiles.length > 0 && profileList(me, profiles, profile),
      h(
        "ul.plain",
        link(NEW_PROFILE, section === "new", icon("plus"), "New profile"),
        link(SOURCES, section === "sources", icon("feed"), "Sources"),
      ),
      h("div.account", h("bdi", me.user, me.roles.includes("admin") && " (admin)"), button("Sign out", signOut, "link")),
    ),
  );
}
