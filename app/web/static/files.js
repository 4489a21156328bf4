// Adding files to a stream: at once, or after a preview.

import { call } from "./api.js";
import { button, checkbox, field, panel, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { fileDrop } from "./file-drop.js";
import { profileChoices, profileQuery } from "./import-options.js";
import { importPreview } from "./import-preview.js";
import { importReport, undoReport } from "./import-report.js";
import { importsPanel } from "./imports.js";
import { profileUrl } from "./navigation.js";

const MAX_MEGABYTES = 64;
const KINDS = `A table, an export of references, JSON, text or HTML, up to ${MAX_MEGABYTES} MB`;

/** One dropped file, which goes from a preview to an import and back. */
function upload(file, { stream, profiles, choice, imports }) {
  // It takes the focus when the button that was pressed is replaced.
  const element = h("div.upload", { tabindex: -1 });
  const show = (...content) => fill(element, content).focus({ preventScroll: true });
  const send = (query, signal) => call("POST", "files", { query: { name: file.name, stream: stream.name, ...query }, body: file, signal });
  const again = button("Change how it is read", () => show(previewed()), "link");
  const accept = async (query) => show(await imported(query));
  const cancel = () => show(h("p", "Not imported."), again);
  const previewed = importPreview({ profiles, choice, send, accept, cancel });
  let id;

  async function imported(query) {
    const result = await send(query);
    id = result.id;
    await imports.show();
    const undo = id && button("Undo", () => imports.undo(id));
    const made = query.make_profile && h("a", { href: profileUrl({ id: query.profile }) }, "Open the profile");
    return [importReport(result), h("div.actions", undo || again, made)];
  }

  imports.element.addEventListener("undone", ({ detail }) => detail.id === id && show(undoReport(detail.result), again));
  return {
    preview: () => fill(element, previewed()),
    importNow: async () => fill(element, await imported(profileQuery(profiles, choice))),
  };
}

/** The panel that adds files, and the one that lists the imports. With `teaches`, labels go to the first profile. */
export async function filePanels(me, stream, profiles, seenBy, { teaches } = {}) {
  const [taught, previews] = [select(profileChoices(profiles), teaches && "0"), checkbox("Preview first, to choose columns and labels")];
  const imports = await importsPanel(me, stream);
  function take(file) {
    // The service would refuse it too, but a browser that is still sending may never hear why.
    if (file.size > MAX_MEGABYTES * 2 ** 20) throw new Error("It is too large to drop. Use `tamiz import`.");
    const dropped = upload(file, { stream, profiles, choice: taught.value, imports });
    return previews.control.checked ? dropped.preview() : dropped.importNow();
  }
  const adding = panel(
    "Add files",
    seenBy,
    profiles.length > 0 && !teaches && field("If a file has a yes or no column, let it teach", taught),
    previews,
    fileDrop("Drop files here, or choose them", KINDS, take),
  );
  return [adding, imports.element];
}
