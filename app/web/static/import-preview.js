// A file's preview, which follows its options as they are changed.

import { button, form } from "./controls.js";
import { fill, h } from "./dom.js";
import { columnOptions, labelOptions, readingOptions } from "./import-options.js";
import { previewReport } from "./import-report.js";

/**
 * Gives a function that starts a preview and gives its form, which keeps its options from one call to the next.
 * `send(query, signal)` uploads the file, and `accept(query)` imports it. `choice` is the profile to start with.
 */
export function importPreview({ profiles, choice, send, accept, cancel }) {
  const groups = [columnOptions(), labelOptions(profiles, choice), readingOptions()];
  const query = () => Object.assign({}, ...groups.map((group) => group.query()));
  const report = h("div.notice", { role: "status" }, "Reading…");
  const element = form("Import", () => accept(query()), report, groups.map((group) => group.element));
  let latest;

  async function show() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    if (!element.checkValidity()) return fill(report, "Fill in the name or the topic to see a preview.");
    try {
      const result = await send({ ...query(), preview: true }, signal);
      fill(report, previewReport(result));
      for (const group of groups) group.show?.(result.layout);
    } catch (error) {
      if (!signal.aborted) fill(report, h("p.trouble", error.message));
    }
  }

  element.append(" ", button("Cancel", cancel));
  element.addEventListener("change", show);
  // Enter in a field would otherwise import what has not been previewed.
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    show();
  });
  return () => (show(), element);
}
