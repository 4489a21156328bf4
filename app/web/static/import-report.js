// What an import did, or would do, and what its undo did, in words.

import { h } from "./dom.js";
import { refusals } from "./file-drop.js";
import { count, number } from "./format.js";

const OUTCOMES = ["new", "merged", "revised", "duplicate", "rejected"];
const KEPT_BECAUSE = {
  labelled: "it has votes that this import did not give",
  changed: "it has changed since",
  imported_again: "a later import has it too",
  label_changed: "its vote has changed since",
};

export function outcomes(counts) {
  const shown = OUTCOMES.filter((outcome) => outcome === "new" || counts[outcome]);
  return shown.map((outcome) => `${number(counts[outcome])} ${outcome}`).join(", ");
}

function remarks({ labels_unused: unused, notes, rejections, rejected, labels_rejected }) {
  return [
    unused > 0 && h("p", `${count(unused, "label")} without a profile. Choose one, or set the Profile column to None.`),
    notes.map((note) => h("p.muted", note)),
    refusals(rejections, rejected + labels_rejected),
  ];
}

export function importReport(result) {
  const taught = result.labels > 0 && ` ${count(result.labels, "label")} taught the profile.`;
  return [h("p", `Read ${number(result.read)}: ${outcomes(result)}.`, taught), remarks(result)];
}

export function previewReport(result) {
  const found = result.labels > 0 && ` ${count(result.labels, "label")}, ${number(result.labels_relevant)} of them relevant.`;
  return [h("p", `Nothing is stored yet. It would give ${outcomes(result)}.`, found), remarks(result)];
}

export function undoReport({ deleted, restored, labels, kept, kept_items }) {
  const done = [
    `${count(deleted, "document")} deleted`,
    restored > 0 && `${number(restored)} put back`,
    labels > 0 && `${count(labels, "label")} taken back`,
  ];
  const causes = kept_items.map(({ document, reason }) => `${document}: ${KEPT_BECAUSE[reason]}`);
  return [
    h("p", `Undone: ${done.filter(Boolean).join(", ")}.`),
    kept > 0 && h("details", h("summary", `${number(kept)} kept, because of later work`), refusals(causes, kept)),
  ];
}
