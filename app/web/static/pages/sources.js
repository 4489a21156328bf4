import { get, post, route } from "../api.js";
import { button, empty, linkButton, notice, panel, switcher } from "../controls.js";
import { fill, h } from "../dom.js";
import { feedPanels } from "../feeds.js";
import { filePanels } from "../files.js";
import { count } from "../format.js";
import { go, newProfileUrl, NEW_STREAM, profileUrl, SOURCES, sourcesUrl } from "../navigation.js";
import { poll } from "../polling.js";
import { initialStream, mayAddFiles, mayConfigure, ownsStream, personalStream, streamTitle } from "../streams.js";
import { streamSettings } from "./stream-settings.js";

const POLL_SECONDS = 2;
const MAX_NAMED = 20;

/** Who can see a stream: a heading, and the detail. Only its owner knows whom the owner's profiles are shared with. */
function audience(me, stream, profiles) {
  const what = mayAddFiles(stream) ? "what you add here" : "what is here";
  if (!stream.owner) return ["The stream is shared.", `Every reader of this Tamiz can see ${what}.`];
  const guests = profiles.filter(({ user }) => user === stream.owner).flatMap(({ members }) => members);
  const others = [...new Set([stream.owner, ...Object.keys(stream.members), ...guests])].filter((user) => user !== me.user);
  if (!others.length) return ["The stream is private.", `Only you and this Tamiz's admins can see ${what}.`];
  const rest = others.length > MAX_NAMED ? [count(others.length - MAX_NAMED, "other")] : [];
  const names = ["You", ...others.slice(0, MAX_NAMED), ...rest].join(", ");
  const beyond = ownsStream(me, stream) ? "" : ` So can anyone with whom ${stream.owner} shares a profile on it.`;
  return ["The stream is shared.", `${names} and this Tamiz's admins can see ${what}.${beyond}`];
}

/** For a reader who may not add feeds to the stream in view. */
function elsewherePanel({ me, streams }, stream) {
  const who = stream.owner ? `${stream.owner} and the stream's writers` : "an admin";
  const own = streams.find((each) => ownsStream(me, each));
  const start = async () => go(sourcesUrl(own?.name ?? (await personalStream(me))));
  return panel(
    "Add feeds",
    h("p.muted", `Only ${who} can add feeds here.`, !me.stream && " Your own go into a separate stream, with its own profiles."),
    !me.stream && button("Add my own feeds and files", start, "primary"),
  );
}

function leaveButton({ id, name, owner }) {
  async function leave() {
    if (!confirm(`Leave “${id}”? Your profiles on it stop, and only ${owner} can add you again.`)) return;
    await post(route("streams", name, "leave"));
    go(SOURCES);
  }
  return button("Leave this stream", leave);
}

function toolbar({ me, streams }, stream) {
  const links = streams.map(({ name }) => [sourcesUrl(name), h("bdi", streamTitle(me, name)), name === stream.name]);
  const choice = (streams.length > 1 || stream.owner) && switcher("segments", "Stream", links);
  return h("div.toolbar.streams", choice, !me.stream && h("a", { href: NEW_STREAM }, "New stream"));
}

export async function sources(context) {
  const { me, segments: [named, tab], signal } = context;
  const stream = named ? context.stream : initialStream(context);
  if (!stream) {
    const cause = "It may have been deleted, or is no longer shared with you.";
    return empty("No such stream", cause, named && linkButton(SOURCES, "See your sources"));
  }
  const profiles = context.profiles.filter((profile) => profile.stream === stream.name);
  // A long list of feeds puts the files far below the notice, so their panel repeats it.
  const [size, seenBy, filesSeenBy] = [h("p.description"), notice(), h("p.muted")];

  function show(current) {
    const inbox = profiles.includes(context.lastProfile) ? context.lastProfile : profiles[0];
    const [href, next] = inbox ? [profileUrl(inbox), "Go to your inbox"] : [newProfileUrl(stream.name), "Make a profile"];
    const said = current.documents ? `The stream holds ${count(current.documents, "document")}. ` : "The stream is empty.";
    if (size.firstChild?.data !== said) fill(size, said, current.documents > 0 && h("a", { href }, next));
    const [heading, detail] = audience(me, current, profiles);
    if (filesSeenBy.textContent === detail) return;
    fill(seenBy, h("strong", heading), ` ${detail}`);
    fill(filesSeenBy, detail);
  }

  show(stream);
  const configuring = tab === "settings" && mayConfigure(me, stream);
  const tabs = mayConfigure(me, stream) && switcher("tabs", "Stream pages", [
    [sourcesUrl(stream.name), "Feeds and files", !configuring],
    [sourcesUrl(stream.name, "settings"), stream.owner ? "Sharing and settings" : "Stream settings", configuring],
  ]);
  const head = [toolbar(context, stream), size, tabs, seenBy];
  if (configuring) return [head, streamSettings(stream, () => show(stream))];
  const [addFeeds, feeds] = await feedPanels(stream, signal);
  poll(POLL_SECONDS, signal, async () => show(await get(route("streams", stream.name))));
  const files = mayAddFiles(stream) && (await filePanels(me, stream, profiles, filesSeenBy));
  return [head, addFeeds || elsewherePanel(context, stream), feeds, files, !me.stream && Object.hasOwn(stream.members, me.user) && leaveButton(stream)];
}
