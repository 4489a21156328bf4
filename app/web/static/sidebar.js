// The way round: profiles, sources and signing out. On a phone it folds into a bar.

import { signOut } from "./api.js";
import { button } from "./controls.js";
import { fill, h, icon } from "./dom.js";
import { NEW_PROFILE, profilePlace, SOURCES } from "./places.js";

const SEARCH_FROM = 12;
const MAX_LISTED = 100;

export const brand = () => [h("img", { src: "static/logo.svg", alt: "", width: 28, height: 28 }), "Tamiz"];

function link(href, current, ...children) {
  return h("li", h("a", { href, "aria-current": current ? "page" : null }, children));
}

function profileList(profiles, chosen) {
  const list = h("ul.plain");
  const show = (words) => {
    const found = profiles.filter(({ id }) => id.toLowerCase().includes(words.toLowerCase()));
    const links = found.slice(0, MAX_LISTED).map(({ id, conditions }) =>
      link(profilePlace(id), id === chosen, h("bdi", id), conditions.length > 0 && h("span.tag.warn", conditions[0])),
    );
    fill(list, links, found.length > MAX_LISTED && h("li.muted", `and ${found.length - MAX_LISTED} more`));
  };
  show("");
  const label = "Find a profile";
  const oninput = (event) => show(event.target.value);
  const search = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  return [h("p.heading", "Profiles"), profiles.length > SEARCH_FROM && search, list];
}

export function sidebar({ me, may, profiles, profile }) {
  const onclick = () => (toggle.ariaExpanded = toggle.ariaExpanded !== "true");
  const toggle = h("button.menu", { "aria-label": "Menu", "aria-expanded": false, onclick }, icon("menu"));
  return h(
    "header.sidebar",
    h("a.brand", { href: "#/" }, brand()),
    toggle,
    h(
      "nav",
      { "aria-label": "Main" },
      profiles.length > 0 && profileList(profiles, profile?.id),
      h(
        "ul.plain",
        link(NEW_PROFILE, location.hash === NEW_PROFILE, icon("plus"), "New profile"),
        link(SOURCES, location.hash === SOURCES, icon("feed"), "Sources"),
      ),
      h("div.account", h("bdi", me.user, may("admin") && " (admin)"), button("Sign out", signOut, "link")),
    ),
  );
}
