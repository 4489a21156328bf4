import { call, route } from "../api.js";
import { button, field, form, panel, select } from "../controls.js";
import { h } from "../dom.js";
import { withDraft } from "../drafts.js";
import { count } from "../format.js";
import { membersPanel } from "../members.js";
import { go, SOURCES } from "../navigation.js";
import { showToast } from "../toast.js";

const ENCODERS = [["", "As this Tamiz is set up"], ["auto", "While it keeps up"], ["on", "Always"], ["off", "Never"]];

function sharePanel(stream, update) {
  return membersPanel({
    owner: stream.owner,
    purpose: "A reader sees every document, and keeps their own profiles on it. A writer also adds feeds and files.",
    members: () => new Map(Object.entries(stream.members)),
    save: (members) => update({ members: Object.fromEntries(members) }),
    withRoles: true,
    removal: (user) => `Remove ${user}? Their profiles on this stream stop until you add them again.`,
  });
}

function documentsPanel(stream, update) {
  const placeholder = stream.owner ? "For ever" : "As this Tamiz is set up";
  const days = h("input", { type: "number", min: 0, max: 36500, step: "any", value: stream.retention_days, placeholder });
  const encoder = select(ENCODERS, stream.encoder);
  async function save() {
    const retention = days.value === "" ? null : Number(days.value);
    if (retention === 0) throw new Error("Give more than 0 days, or leave the field empty.");
    const shorter = retention !== null && retention < (stream.retention_days ?? Infinity);
    if (shorter && !confirm(`Delete each document ${count(retention, "day")} after it arrived? This cannot be undone.`)) {
      throw new Error("Nothing was saved.");
    }
    await update({ retention_days: retention, encoder: encoder.value || null });
    showToast("Saved.");
  }
  const fields = h(
    "div.pair",
    field("Days to keep a document", days, "Counted from when it arrived."),
    field("Use the sentence encoder", encoder, "It helps with short texts and other languages, and takes more time."),
  );
  return panel("Documents", withDraft(`stream ${stream.name}`, form("Save", save, fields)));
}

function deletePanel({ id, name }) {
  async function remove() {
    if (!confirm(`Delete “${id}” with all its documents, and everyone's profiles on it? This cannot be undone.`)) return;
    await call("DELETE", route("streams", name));
    go(SOURCES);
    showToast(`Deleted “${id}”.`);
  }
  const loss = "Its documents and feeds go for good, with everyone's profiles on it and any keys confined to it.";
  return panel("Delete", h("p.muted", loss), button("Delete this stream", remove, "danger"));
}

/** `onChange()` is called after each update, which is made to `stream` in place. */
export function streamSettings(stream, onChange) {
  async function update(body) {
    Object.assign(stream, await call("PATCH", route("streams", stream.name), { body, etag: stream.etag }));
    onChange();
  }
  return [stream.owner && sharePanel(stream, update), documentsPanel(stream, update), stream.owner && deletePanel(stream)];
}
