// A review's papers with their decisions: to pick known ones, change one's mind, and settle conflicts.

import { get } from "../api.js";
import { titleOf } from "../card.js";
import { button, empty, field, form, switcher } from "../controls.js";
import { fill, h } from "../dom.js";
import { profileUrl } from "../navigation.js";
import { showToast } from "../toast.js";
import { citation, decide, DECIDED, decisionInWords, reviewRoute } from "./paper.js";

const VIEWS = [["all", "All"], ["conflict", "Conflicts"], ["maybe", "Maybe"], ["included", "Included"], ["excluded", "Excluded"]];
const STATUSES = { conflict: "Conflict", awaiting: "Needs another decision", maybe: "Maybe", included: "Included", excluded: "Excluded" };

function item({ profile, me }, { document: content, status, decisions }, reload) {
  const settles = status === "conflict" || decisions.some((each) => each.settles);
  const own = decisions.findLast(({ by }) => by === me.user);
  const reason = h("input", { maxlength: 200, placeholder: "Reason to exclude", "aria-label": "Reason to exclude", value: own?.reason });
  const choose = (decision) => async () => {
    const given = { decision, reason: reason.value.trim() || null, note: own?.note, settles, picked: status === "unscreened" };
    await decide(profile, content, given);
    showToast(`${DECIDED[decision] ?? "Withdrew the decision on"} “${titleOf(content)}”`);
    await reload();
  };
  const [include, exclude] = settles ? ["Settle: include", "Settle: exclude"] : ["Include", "Exclude"];
  const actions = [button(include, choose("include")), button(exclude, choose("exclude")), reason, own && own.settles === settles && button("Withdraw", choose(null), "link")];
  return h(
    "article.panel.paper.listed",
    { "aria-label": titleOf(content) },
    h("h2", { dir: "auto" }, titleOf(content), " ", STATUSES[status] && h("span.tag", STATUSES[status])),
    citation(content),
    content.text.trim() && h("details", { open: status === "conflict" }, h("summary", "Abstract"), h("p.abstract", { dir: "auto" }, content.text)),
    h("ul.plain", decisions.map(decisionInWords)),
    settles && profile.shared ? h("p.muted", `${profile.user} settles conflicts.`) : h("div.actions", actions),
  );
}

export async function papers(context) {
  const { profile } = context;
  const [chosen] = VIEWS.find(([name]) => name === context.view) ?? VIEWS[0];
  const [list, query] = [h("div"), h("input", { type: "search", dir: "auto" })];
  let [limit, q] = [20, ""];

  async function show() {
    const { items, more } = await get(reviewRoute(profile, "papers"), { status: chosen === "all" ? null : chosen, q, limit });
    const further = more && limit < 1000 && button("Show more", () => ((limit += 20), show()));
    fill(list, items.map((each) => item(context, each, show)), further, !items.length && empty("No such papers", q ? "Words are matched whole." : ""));
  }

  await show();
  const hint = "Include those that you know belong. They teach the ranking, and are not counted as screening draws.";
  const finding = form("Search", () => ((q = query.value.trim()), show()), field("Find papers", query, hint));
  const links = VIEWS.map(([name, label]) => [profileUrl(profile, "papers", name), label, name === chosen]);
  return [h("div.toolbar", switcher("segments", "Status", links)), chosen !== "conflict" && h("div.panel", finding), list];
}
