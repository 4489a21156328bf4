import { call, get } from "../api.js";
import { field, notice, panel, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { feedPanels } from "../feeds.js";
import { fileDrop, refusals } from "../file-drop.js";
import { count, number } from "../format.js";
import { NEW_PROFILE } from "../places.js";
import { poll } from "../polling.js";

const POLL_SECONDS = 2;
const MAX_MEGABYTES = 64;

function tally(result) {
  const unused = result.labels_unused;
  const kinds = ["new", "revised", "duplicate", "rejected"].filter((kind) => kind === "new" || result[kind]);
  return [
    `Read ${number(result.read)}: ${kinds.map((kind) => `${number(result[kind])} ${kind}`).join(", ")}. `,
    result.labels > 0 && `${count(result.labels, "label")} taught the profile. `,
    unused > 0 && `${count(unused, "label")} went unused: choose their profile, or remove the file's profile column, and drop it again.`,
    result.notes.map((note) => h("p.muted", note)),
    refusals(result.rejections, result.rejected),
  ];
}

function filesPanel({ may, profiles }) {
  if (!may("ingest")) return panel("Add files", h("p.muted", "This takes a key with the ingest role. Ask an admin."));
  const taught = select([["", "No profile"], ...profiles.map(({ id }) => [id, id])]);
  async function send(file) {
    // The service would refuse it too, but a browser that is still sending may never hear why.
    if (file.size > MAX_MEGABYTES * 2 ** 20) throw new Error("It is too large to drop. Use `tamiz import`.");
    return tally(await call("POST", "files", { query: { name: file.name, profile: taught.value }, body: file }));
  }
  return panel(
    "Add files",
    profiles.length > 0 && field("If a file has a yes or no column, let it teach", taught),
    fileDrop("Drop files here, or choose them", `CSV, xlsx, RIS, JSON, text or HTML, up to ${MAX_MEGABYTES} MB`, send),
  );
}

export async function sources(context) {
  const size = h("p.description");
  async function showSize() {
    const { documents } = await get("stats");
    const next = context.profiles.length ? ["#/", "Go to your inbox"] : [NEW_PROFILE, "Make a profile"];
    const said = documents ? `The stream holds ${count(documents, "document")}. ` : "The stream is empty.";
    if (size.firstChild?.data !== said) fill(size, said, documents > 0 && h("a", { href: next[0] }, next[1]));
  }
  const [[addFeeds, feeds]] = await Promise.all([feedPanels(context), showSize()]);
  poll(POLL_SECONDS, context.signal, showSize);
  const shared = " Every reader of this Tamiz can see what you add here.";
  return [size, notice(h("strong", "The stream is shared."), shared), addFeeds, feeds, filesPanel(context)];
}
