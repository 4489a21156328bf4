// The imports into a stream that can still be undone, and the papers that each found twice.

import { get, post, route } from "./api.js";
import { button, panel, row } from "./controls.js";
import { fill, h } from "./dom.js";
import { ago, count, number } from "./format.js";
import { outcomes, undoReport } from "./import-report.js";

const PAGE_SIZE = 10;
const MAX_FILES_NAMED = 3;

function filesOf({ files }) {
  const rest = files.length - MAX_FILES_NAMED;
  return (files.slice(0, MAX_FILES_NAMED).join(", ") || "No file name") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

function paper([id, origins]) {
  const title = origins.find(({ record }) => record?.title)?.record.title;
  const place = ({ file, place, record, import_id }) =>
    h("li", h("bdi", file), place && `, ${place}`, import_id && !record && " (added the paper)");
  return h("li", h("bdi", title ?? id), h("ul.muted", origins.map(place)));
}

/** A list that gains a page at each press of its button. */
async function merges(id) {
  const list = h("ul.rows", { "aria-label": "Merges" });
  const further = button("Show more papers", load, "link");
  let after;
  async function load() {
    const { items, cursor, more } = await get(route("imports", id, "merges"), { after, limit: PAGE_SIZE });
    list.append(...[...Map.groupBy(items, ({ document }) => document)].map(paper));
    [after, further.hidden] = [cursor, !more];
  }
  await load();
  return list.children.length ? [list, further] : h("p.muted", "It found no paper twice.");
}

function mergesOf({ id, merged, duplicate }) {
  const content = h("div");
  const ontoggle = async ({ target }) => target.open && fill(content, await merges(id).catch((error) => h("p.trouble", error.message)));
  return merged + duplicate > 0 && h("details", { ontoggle }, h("summary", "Merges"), content);
}

/** Gives its `element`, `show()` to draw it again, and `undo(id)`. The element gets an `undone` event for each. */
export async function importsPanel(me, stream) {
  const [element, list, undone] = [h("div"), h("div"), h("div", { role: "status", tabindex: -1 })];
  let limit = PAGE_SIZE;

  async function undo(id) {
    const result = await post(route("imports", id, "undo"));
    element.dispatchEvent(new CustomEvent("undone", { detail: { id, result } }));
    fill(undone);
    await show();
    return result;
  }

  function item(made) {
    async function confirmUndo() {
      if (!confirm(`Undo the import of ${filesOf(made)}, which added ${count(made.new, "document")}?`)) return;
      fill(undone, undoReport(await undo(made.id)));
      element.hidden = false;
      undone.focus();
    }
    const facts = [ago(made.created_at), made.user !== me.user && `by ${made.user}`, outcomes(made), made.labels > 0 && count(made.labels, "label")];
    const line = row(filesOf(made), facts.filter(Boolean).join(" · "), button("Undo", confirmUndo));
    line.append(mergesOf(made) || "");
    return line;
  }

  async function show() {
    const { items, more } = await get("imports", { stream: stream.name, limit });
    const showMore = () => ((limit = Math.min(limit * 10, 1000)), show());
    fill(list, h("ul.rows", { "aria-label": "Imports" }, items.map(item)), more && limit < 1000 && button("Show more", showMore, "link"));
    element.hidden = !items.length;
  }

  fill(element, panel("Imports", undone, list));
  await show();
  return { element, show, undo };
}
