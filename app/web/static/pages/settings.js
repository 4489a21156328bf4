import { call, get, post, route } from "../api.js";
import { atomPanel } from "../atom.js";
import { button, field, form, panel, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { go } from "../places.js";
import { preview } from "../preview.js";
import { say } from "../toast.js";

/** Each goal's label; then its target's label, usual value, greatest value and scale. */
const GOALS = {
  balanced: ["Balanced"],
  precision: ["Few false alarms", "Wanted, of what passes (%)", 80, 100, 100],
  recall: ["Miss little", "Caught, of what you want (%)", 90, 100, 100],
  per_day: ["So many a day", "Documents a day", 10, 1e9, 1],
};
const RULES = {
  must: "Must have all of",
  never: "Must have none of",
  allow_sources: "Only these sources",
  block_sources: "Never these sources",
};

/** Each part of the form gives its element, and a function that reads its value. */
function goalFields(goal) {
  const [[saved, savedTarget]] = goal === "balanced" ? [[goal]] : Object.entries(goal);
  const kind = select(Object.entries(GOALS).map(([name, [label]]) => [name, label]), saved);
  const [target, place] = [h("input", { type: "number", min: 0, step: "any", required: true }), h("div")];
  function showTarget() {
    const [, label, usual, most, scale] = GOALS[kind.value];
    target.max = most;
    target.value = label ? (kind.value === saved ? Number((savedTarget * scale).toPrecision(12)) : usual) : "";
    fill(place, label && field(label, target));
  }
  kind.addEventListener("input", showTarget);
  showTarget();
  const read = () => (kind.value === "balanced" ? kind.value : { [kind.value]: target.value / GOALS[kind.value][4] });
  return [h("div.pair", field("Goal", kind), place), read];
}

function ruleFields(rules) {
  const boxes = Object.keys(RULES).map((name) => [name, h("textarea", { rows: 2, dir: "auto" }, rules[name].join("\n"))]);
  const lines = (box) => box.value.split("\n").map((line) => line.trim()).filter(Boolean);
  const element = h(
    "fieldset",
    h("legend", "Rules"),
    h("p.muted", "A rule beats the model. Put one word, phrase or source on each line."),
    h("div.pair", boxes.map(([name, box]) => field(RULES[name], box))),
  );
  return [element, () => Object.fromEntries(boxes.map(([name, box]) => [name, lines(box)]))];
}

function interestPanels(profile, signal) {
  const description = h("textarea", { rows: 3, dir: "auto" }, profile.description);
  const [[goal, readGoal], [rules, readRules]] = [goalFields(profile.goal), ruleFields(profile.rules)];
  const changes = () => ({ description: description.value.trim() || null, goal: readGoal(), rules: readRules() });
  async function save() {
    const { note } = await call("PATCH", route("profiles", profile.id), { body: changes() });
    go();
    say(note ? `Saved. ${note}` : "Saved.");
  }
  const fields = form("Save", save, field("What do you want to read?", description), goal, rules);
  const { id, examples, model, half_life_days } = profile;
  const draft = () => ({ profile: id, examples, model, half_life_days, ...changes() });
  return [h("div.panel", fields), preview(fields, draft, signal)];
}

async function startOverPanel(profile) {
  const [path, actions] = [route("profiles", profile.id, "start-over"), h("div.actions")];
  async function show() {
    const { set_aside } = await get(route("profiles", profile.id, "stats"));
    fill(actions, button("Start over", startOver), set_aside > 0 && button("Bring the votes back", undo));
  }
  async function startOver() {
    const { labels } = await post(path);
    await show();
    say(`Set ${count(labels, "vote")} aside.`, labels > 0 && undo);
  }
  async function undo() {
    const { labels } = await call("DELETE", path);
    await show();
    say(`Brought ${count(labels, "vote")} back.`);
  }
  await show();
  const purpose = "When your interest has moved, set your votes aside and teach it afresh. You can bring them back.";
  return panel("Start over", h("p.muted", purpose), actions);
}

function deletePanel(profile) {
  async function remove() {
    if (!confirm(`Delete “${profile.id}” with all its votes? This cannot be undone.`)) return;
    await call("DELETE", route("profiles", profile.id));
    go("#/");
    say(`Deleted “${profile.id}”.`);
  }
  const loss = h("p.muted", "Its votes, matches and models go for good. The stream stays.");
  return panel("Delete", loss, button("Delete this profile", remove, "danger"));
}

export async function settings(context) {
  // The form must start from what is stored now, or saving would undo a change made elsewhere.
  const profile = await get(route("profiles", context.profile.id));
  const panels = await Promise.all([atomPanel(profile), startOverPanel(profile)]);
  return [interestPanels(profile, context.signal), panels, deletePanel(profile)];
}
