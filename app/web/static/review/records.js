// A review's files, and the records that were merged as duplicates.

import { get, post } from "../api.js";
import { titleOf } from "../card.js";
import { button, linkButton, notice, panel, row } from "../controls.js";
import { fill, h } from "../dom.js";
import { filePanels } from "../files.js";
import { count } from "../format.js";
import { profileUrl } from "../navigation.js";
import { poll } from "../polling.js";
import { mayAddFiles } from "../streams.js";
import { showToast } from "../toast.js";
import { citation, reviewRoute } from "./paper.js";

const POLL_SECONDS = 2;

export async function records({ me, profile, stream, signal }) {
  const [size, list, mayChange] = [h("div.toolbar"), h("div"), stream && mayAddFiles(stream)];
  let [limit, shown] = [10, null];

  function merged({ document: paper, records: its }) {
    function record({ id, file, place, record: given }, at) {
      async function split() {
        await post(reviewRoute(profile, "duplicates", "split"), { document: paper.id, record: id });
        showToast("It is now a paper of its own, yet to be screened.");
        await show();
      }
      const detail = given && [h("bdi", titleOf(given)), citation(given)];
      return row([file, place].filter(Boolean).join(", "), detail, at > 0 && given && mayChange && button("Not a duplicate", split));
    }
    return h("section.merged", { "aria-label": titleOf(paper) }, h("h3", { dir: "auto" }, titleOf(paper)), citation(paper), h("ul.rows", its.map(record)));
  }

  async function show() {
    const { documents, duplicates } = await get(reviewRoute(profile));
    const state = `${documents} ${duplicates} ${limit}`;
    if (state === shown) return;
    shown = state;
    const next = documents > 0 && linkButton(profileUrl(profile), "Screen them");
    fill(size, h("span", `${count(documents, "paper")}, after merging ${count(duplicates, "duplicate")}.`), next);
    const { items, more } = await get(reviewRoute(profile, "duplicates"), { limit });
    const further = more && limit < 1000 && button("Show more duplicates", () => ((limit *= 10), show()), "link");
    fill(list, items.length > 0 && panel("Duplicates", items.map(merged), further));
  }

  await show();
  poll(POLL_SECONDS, signal, show);
  const advice = h("p.muted", "Export each search with abstracts. Decisions in a file are taken as yours. Add next month's records here too.");
  return [size, mayChange ? await filePanels(me, stream, [profile], advice, { teaches: true }) : notice(`Only ${profile.user} can add records.`), list];
}
