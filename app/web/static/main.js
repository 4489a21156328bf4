// Draw the page that the address names.

import { adoptToken, all, get, hasToken, isSuperseded, signOut } from "./api.js";
import { button, empty, linkButton, switcher } from "./controls.js";
import { fill, h } from "./dom.js";
import { currentSegments, go, NEW_PROFILE, profileUrl, takeLinkedKey } from "./navigation.js";
import { settled } from "./outbox.js";
import { cacheOnLeave, takeCachedPage } from "./page-cache.js";
import { documentPage } from "./pages/document.js";
import { heldBack } from "./pages/held-back.js";
import { allProfiles, inbox, saved } from "./pages/inbox.js";
import { newProfile } from "./pages/new-profile.js";
import { newStream } from "./pages/new-stream.js";
import { outputs } from "./pages/outputs.js";
import { people } from "./pages/people.js";
import { search } from "./pages/search.js";
import { settings } from "./pages/settings.js";
import { signInPage } from "./pages/sign-in.js";
import { sources } from "./pages/sources.js";
import { stats } from "./pages/stats.js";
import { teach } from "./pages/teach.js";
import { training } from "./pages/training.js";
import { pause } from "./polling.js";
import { newReview } from "./review/new-review.js";
import { papers } from "./review/papers.js";
import { progress, report } from "./review/progress.js";
import { records } from "./review/records.js";
import { screen } from "./review/screen.js";
import { sidebar } from "./sidebar.js";
import { COMMON, streamTitle } from "./streams.js";
import { hideToast } from "./toast.js";

const TABS = new Map([
  ["inbox", ["Inbox", inbox]],
  ["held-back", ["Held back", heldBack]],
  ["teach", ["Teach me", teach]],
  ["stats", ["Stats", stats]],
  ["training", ["Training", training]],
  ["outputs", ["Outputs", outputs]],
  ["settings", ["Settings", settings]],
]);
const REVIEW_TABS = new Map([
  ["screen", ["Screen", screen]],
  ["papers", ["Papers", papers]],
  ["progress", ["Progress", progress]],
  ["report", ["Report", report]],
  ["records", ["Records", records]],
  ["settings", ["Settings", settings]],
]);
const PAGES = new Map([
  ["all", ["All profiles", allProfiles]],
  ["saved", ["Saved", saved]],
  ["people", ["People", people]],
  ["new", ["New profile", newProfile]],
  ["new-review", ["New review", newReview]],
  ["new-stream", ["New stream", newStream]],
  ["search", ["Search", search]],
  ["document", ["Document", documentPage]],
  ["sources", ["Sources", sources]],
]);
const LAST_PROFILE = "tamiz.profile";
/** A list waits this long for the votes that are still on their way. */
const MAX_WAIT_SECONDS = 2;

const app = document.getElementById("app");
let visit = new AbortController();
let known = null;

/** The API gives the owner's own stream by its id alone. Here every stream goes by its full name. */
function listed(profile, me) {
  const { stream, user } = profile;
  const name = stream === COMMON || stream.includes("/") ? stream : `${user}/${stream}`;
  return { ...profile, stream: name, shared: user !== me.user };
}

/** The list is missing only for a confined key whose user was removed from its stream. */
function everyProfile() {
  return all("profiles", { shared: true }).catch((error) => {
    throw error.status === 404 ? new Error("This key's stream is no longer shared with you. Ask its owner.") : error;
  });
}

/** Who is signed in, with their streams and profiles. A list of thousands is worth keeping from one tab to the next. */
async function account(chosen) {
  if (!known || !chosen || known.chosen !== chosen) {
    const [me, streams, profiles] = await Promise.all([get("me"), all("streams"), everyProfile()]);
    known = { me, streams, profiles: profiles.map((profile) => listed(profile, me)), chosen };
  }
  return known;
}

/** Nothing for a profile that is one's own alone, on the common stream. */
function origin(me, { stream, user, shared, review }) {
  const parts = [shared && `Shared by ${user}`, stream !== COMMON && !review && `Stream: ${streamTitle(me, stream)}`].filter(Boolean);
  return parts.length > 0 && h("p.byline", parts.map((part) => h("bdi", part)));
}

async function profilePage(context, tab) {
  const { me, profile } = context;
  if (!profile) {
    const cause = "It may have been renamed or deleted, or is no longer shared with you.";
    const missing = empty("No such profile", cause, linkButton(NEW_PROFILE, "Make a profile"));
    return ["Not found", [h("h1", "Not found"), missing]];
  }
  const tabs = profile.review ? REVIEW_TABS : TABS;
  const [title, page] = tabs.get(tab) ?? [...tabs.values()][0];
  const links = [...tabs].map(([name, [label]]) => [profileUrl(profile, name), label, label === title]);
  const head = [
    origin(me, profile),
    h("h1", { dir: "auto" }, profile.id),
    profile.description && h("p.description", { dir: "auto" }, profile.description),
    switcher("tabs", "Profile", links),
  ];
  return [`${title} · ${profile.id}`, [head, await page(context)]];
}

async function signedIn(signal) {
  const [section, ...segments] = currentSegments();
  const owner = section === "shared" ? segments.shift() : undefined;
  const [id, tab, view] = segments;
  const inProfile = ["profiles", "shared"].includes(section) && id;
  const { me, streams, profiles } = await account(inProfile && `${owner}/${id}`);
  const lastProfile = profiles.find((each) => profileUrl(each) === localStorage.getItem(LAST_PROFILE)) ?? profiles[0];
  if (!PAGES.has(section) && !inProfile) {
    signal.throwIfAborted();
    history.replaceState(null, "", lastProfile ? profileUrl(lastProfile) : NEW_PROFILE);
    return signedIn(signal);
  }
  const profile = inProfile ? profiles.find((each) => each.id === id && each.user === (owner ?? me.user)) : undefined;
  // A profile's member may have no access to its stream.
  const stream = streams.find(({ name }) => name === (inProfile ? profile?.stream : id));
  const context = { me, streams, stream, profiles, profile, lastProfile, segments, view, signal };
  if (profile) localStorage.setItem(LAST_PROFILE, profileUrl(profile));
  const page = takeCachedPage() ?? (await freshPage(context, section, tab));
  signal.throwIfAborted();
  cacheOnLeave(page, signal);
  return { ...page, content: h("div.shell", sidebar(context, section), page.main) };
}

/** Its signal is not aborted on leaving if the page is cached for the Back button. */
async function freshPage(shared, section, tab) {
  const controller = new AbortController();
  const end = () => controller.abort();
  shared.signal.addEventListener("abort", end);
  await Promise.race([settled(), pause(MAX_WAIT_SECONDS)]);
  const [context, [name, page]] = [{ ...shared, signal: controller.signal }, PAGES.get(section) ?? []];
  const [title, content] = page ? [name, [h("h1", name), await page(context)]] : await profilePage(context, tab);
  shared.signal.removeEventListener("abort", end);
  return { title, main: h("main", { tabindex: -1 }, content), end };
}

function supersededPage() {
  const proceed = button("Continue with that sign-in", () => (adoptToken(), go("#/")), "primary");
  const content = h("main", empty("Someone signed in in another tab", "This browser holds one sign-in at a time, so this tab has stopped.", proceed));
  return { title: "Signed in elsewhere", content };
}

async function currentPage(signal) {
  const linkedKey = takeLinkedKey();
  try {
    if (linkedKey !== null || !hasToken()) return { title: "Sign in", content: signInPage(linkedKey) };
    return isSuperseded() ? supersededPage() : await signedIn(signal);
  } catch (error) {
    const retry = [button("Try again", () => go(), "primary"), linkButton("#/", "Go to the start")];
    return { title: "Error", content: h("main", empty("That did not work", error.message, retry, button("Sign out", signOut))) };
  }
}

async function draw() {
  visit.abort();
  hideToast();
  const { signal } = (visit = new AbortController());
  app.ariaBusy = "true";
  const { title, content, scrolled } = await currentPage(signal);
  if (signal.aborted) return;
  app.ariaBusy = null;
  document.title = `${title} · Tamiz`;
  fill(app, content);
  scrollTo(0, scrolled ?? 0);
  (app.querySelector("[autofocus]") ?? app.querySelector("main")).focus({ preventScroll: true });
  if (scrolled !== undefined) app.querySelector(".card-list").dispatchEvent(new Event("resumed"));
}

history.scrollRestoration = "manual";
addEventListener("hashchange", draw);
addEventListener("changed", () => {
  known = null;
  draw();
});
draw();
