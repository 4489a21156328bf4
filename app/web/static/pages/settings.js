import { ApiError, call, get, post, profileRoute } from "../api.js";
import { button, checkbox, field, form, nameInput, notice, panel, row, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { withDraft } from "../drafts.js";
import { examplesPanel } from "../examples.js";
import { count } from "../format.js";
import { membersPanel } from "../members.js";
import { go, profileUrl } from "../navigation.js";
import { preview } from "../preview.js";
import { nameTaken } from "../profiles.js";
import { ruleFields } from "../rule-fields.js";
import { ownsStream } from "../streams.js";
import { showError, showToast } from "../toast.js";

/** Each goal's label; then its target's label, usual value, greatest value and scale. */
const GOALS = {
  balanced: ["Balanced"],
  precision: ["Few false alarms", "Wanted, of what passes (%)", 80, 100, 100],
  recall: ["Miss little", "Caught, of what you want (%)", 90, 100, 100],
  per_day: ["So many a day", "Documents a day", 10, 1e9, 1],
};

/** Each part of the form gives its element, and a function that reads its value. */
function goalFields(goal) {
  const [[saved, savedTarget]] = goal === "balanced" ? [[goal]] : Object.entries(goal);
  const kind = select(Object.entries(GOALS).map(([name, [label]]) => [name, label]), saved);
  const [target, container] = [h("input", { type: "number", min: 0.01, step: "any", required: true, "data-field": "goal" }), h("div")];
  function showTarget() {
    const [, label, usual, most, scale] = GOALS[kind.value];
    target.max = most;
    target.value = label ? (kind.value === saved ? Number((savedTarget * scale).toPrecision(12)) : usual) : "";
    fill(container, label && field(label, target));
  }
  kind.addEventListener("input", showTarget);
  showTarget();
  const read = () => (kind.value === "balanced" ? kind.value : { [kind.value]: target.value / GOALS[kind.value][4] });
  return [h("div.pair", field("Goal", kind), container), read];
}

/** Refused if the profile has changed since this page read it. */
async function change(profile, method, segments, body) {
  try {
    return await call(method, profileRoute(profile, ...segments), { body, etag: profile.etag });
  } catch (error) {
    throw error.status === 404 ? new ApiError(412, "Nothing was saved: this profile was renamed or deleted elsewhere.") : error;
  }
}

async function interestPanels({ profile, stream: readable, signal }) {
  const description = h("textarea", { rows: 3, dir: "auto" }, profile.description);
  const [[goal, readGoal], [rules, readRules]] = [goalFields(profile.goal), await ruleFields(profile.rules, readable)];
  const changes = () => ({ description: description.value.trim() || null, goal: readGoal(), rules: readRules() });
  async function save() {
    const { note } = await change(profile, "PATCH", [], changes());
    go();
    showToast(note ? `Saved. ${note}` : "Saved.");
  }
  const parts = [field("What do you want to read?", description), goal, rules];
  if (profile.shared) return h("div.panel", h("fieldset", { disabled: true }, parts));
  const fields = withDraft(`settings ${profile.created_at}`, form("Save", save, parts));
  const { id, stream, model, half_life_days } = profile;
  const draft = () => ({ profile: id, stream, examples: profile.examples, model, half_life_days, ...changes() });
  return [h("div.panel", fields), preview(fields, draft, signal)];
}

/** For a part that is saved by itself, while the page stays as it is. */
async function saveOnly(profile, name, value) {
  const saved = await change(profile, "PATCH", [], { [name]: value });
  Object.assign(profile, { [name]: saved[name], etag: saved.etag });
}

async function readingPanel(profile) {
  const path = profileRoute(profile, "reader");
  function onchange({ target: box }) {
    const undo = (error) => ((box.checked = !box.checked), showError(error));
    call("PUT", path, { body: { opening_teaches: box.checked } }).then(() => showToast("Saved."), undo);
  }
  const choice = checkbox("Count opening a story as a quarter of a thumb up", { checked: (await get(path)).opening_teaches, onchange });
  return panel("Reading", choice);
}

const ruleOf = ({ review }) => (review ? "The owner settles conflicts." : "The owner's vote decides; without it, the majority does.");

function streamAccessNote(me, stream) {
  if (!stream?.owner) return "";
  if (ownsStream(me, stream)) return ` Sharing it lets them read every document in “${stream.id}”.`;
  return ` They must be members of the stream “${stream.id}”, which ${stream.owner} decides.`;
}

function sharePanel(profile, { me, stream }) {
  return membersPanel({
    owner: profile.user,
    purpose: `Members read this profile and vote. ${ruleOf(profile)}${streamAccessNote(me, stream)}`,
    members: () => new Map(profile.members.map((user) => [user, null])),
    save: (wanted) => saveOnly(profile, "members", [...wanted.keys()]),
    removal: (user) => `Stop sharing “${profile.id}” with ${user}?`,
  });
}

function renamePanel(profile) {
  const name = nameInput({ required: true, value: profile.id });
  async function rename() {
    const wanted = name.value.trim();
    const { id } = await change(profile, "POST", ["rename"], { id: wanted }).catch((error) =>
      Promise.reject(error.status === 409 ? nameTaken(wanted) : error),
    );
    history.replaceState(null, "", profileUrl({ id }, "settings"));
    go();
    showToast(`Renamed to “${id}”.`);
  }
  return panel("Rename", form("Rename", rename, field("Name", name, "Its votes, members and outputs stay.")));
}

async function startOverPanel(profile) {
  const [path, actions, warning] = [profileRoute(profile, "start-over"), h("div.actions"), h("p")];
  let isTrained;
  async function show() {
    const { set_aside, labels, serving_model } = await get(profileRoute(profile, "stats"));
    isTrained = serving_model.version !== null;
    fill(warning, isTrained && `Trained version ${serving_model.version} would stop serving. It stays under Training.`);
    const canStart = labels.relevant + labels.irrelevant > 0;
    fill(actions, canStart && button("Start over", startOver), set_aside > 0 && button("Bring the votes back", undo));
  }
  async function startOver() {
    const [{ labels }, dropped] = [await post(path), isTrained ? " The trained model no longer serves." : ""];
    await show();
    showToast(`Set ${count(labels, "vote")} aside.${dropped}`, labels > 0 && (() => undo().catch(showError)));
  }
  async function undo() {
    const { labels } = await call("DELETE", path);
    await show();
    showToast(`Brought ${count(labels, "vote")} back.`);
  }
  await show();
  const purpose = "When your interest has moved, set all its votes aside and teach it afresh. You can bring them back.";
  return panel("Start over", h("p.muted", purpose), warning, actions);
}

function deletePanel(profile) {
  async function remove() {
    if (!confirm(`Delete “${profile.id}” with all its votes? This cannot be undone.`)) return;
    await change(profile, "DELETE", []);
    go("#/");
    showToast(`Deleted “${profile.id}”.`);
  }
  const loss = h("p.muted", "Its votes, matches and models go for good. The stream stays.");
  return panel("Delete", loss, button("Delete this profile", remove, "danger"));
}

function leaveButton(profile) {
  return button("Leave this profile", async () => {
    if (!confirm(`Leave “${profile.id}”? Your votes stay, and only ${profile.user} can add you again.`)) return;
    await post(profileRoute(profile, "leave"));
    go("#/");
    showToast(`Left “${profile.id}”.`);
  });
}

function reviewPanel(profile) {
  const description = h("textarea", { rows: 3, dir: "auto" }, profile.description);
  const reviewers = h("input", { type: "number", min: 1, max: 10, required: true, value: profile.review.reviewers });
  async function save() {
    await change(profile, "PATCH", [], { description: description.value.trim() || null, review: { reviewers: Number(reviewers.value) } });
    go();
    showToast("Saved.");
  }
  const fields = [field("What is it about?", description), field("Decisions that each paper needs", reviewers, "With more than one, reviewers are blind to each other.")];
  return h("div.panel", withDraft(`review ${profile.created_at}`, form("Save", save, fields)));
}

function membersList(profile) {
  const people = [row(profile.user, "owner"), profile.members.map((user) => row(user))];
  return panel("Members", h("p.muted", ruleOf(profile)), h("ul.rows", people), leaveButton(profile));
}

export async function settings(context) {
  // The form must start from what is stored now, or saving would undo a change made elsewhere.
  const { profile } = context;
  Object.assign(profile, await get(profileRoute(profile)), { stream: profile.stream });
  if (profile.review) {
    return profile.shared ? membersList(profile) : [reviewPanel(profile), sharePanel(profile, context), renamePanel(profile), deletePanel(profile)];
  }
  if (profile.shared) {
    return [
      notice(`Only ${profile.user} can change this profile. You can read it, vote, and have your own outputs.`),
      await interestPanels(context),
      await readingPanel(profile),
      membersList(profile),
    ];
  }
  const [interest, reading, startOver] = await Promise.all([interestPanels(context), readingPanel(profile), startOverPanel(profile)]);
  const examples = examplesPanel(profile, (wanted) => saveOnly(profile, "examples", wanted));
  return [interest, examples, reading, sharePanel(profile, context), renamePanel(profile), startOver, deletePanel(profile)];
}
