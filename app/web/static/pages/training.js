import { all, get, post, profileRoute, route } from "../api.js";
import { button, field, form, panel, row, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { ago, count, percent } from "../format.js";
import { poll } from "../polling.js";

const POLL_SECONDS = 0.4;
const KINDS = [["rbf", "RBF network"], ["pheromone", "Pheromone trails"]];
const NAMES = { ...Object.fromEntries(KINDS), adaptive: "Adaptive model", centroid: "Centroid model" };
const PROMOTIONS = [["if_better", "If it does clearly better"], ["always", "In any case"], ["never", "No, only keep it"]];

const isActive = (job) => ["queued", "running"].includes(job?.state);

function ending({ state, error, promote, result }) {
  if (state === "cancelled") return "Training was cancelled. Nothing has changed.";
  if (state === "failed") return `Training failed, and the old model serves on. ${error}`;
  const trained = `Version ${result.version} is trained`;
  if (result.promoted) return `${trained}, and now serves.`;
  return `${trained} and kept${promote === "if_better" ? ", but did not clearly win" : ""}. The old model serves on.`;
}

function measured({ measures, labels, created_at }) {
  const { challenger_f1: challenger, incumbent_f1: incumbent } = measures;
  const duel = challenger || incumbent ? ` · F1 ${percent(challenger)} against ${percent(incumbent)}` : "";
  return `${count(labels, "vote")} · ${ago(created_at)}${duel}`;
}

function versionList(profile, versions, serve) {
  const action = (version, serving) =>
    serving ? h("span.tag", "Serving") : serve && button("Use this", () => serve(version));
  const untrained = profile.model === "centroid" ? "centroid" : "adaptive";
  const serves = (version) => version.serving && version.kind === profile.serving;
  return h(
    "ul.rows",
    versions.toReversed().map((each) =>
      row(`${NAMES[each.kind]}, version ${each.version}`, measured(each), action(each.version, serves(each))),
    ),
    row(NAMES[untrained], "Needs no training", action(0, !versions.some(serves))),
  );
}

export async function training({ profile, me, signal }) {
  const path = (...steps) => profileRoute(profile, ...steps);
  const [versions, outcome, stage] = [h("div"), h("p.outcome", { role: "status" }), h("span.muted")];
  const bar = h("progress", { max: 1, "aria-label": "Training" });
  const cancel = button("Cancel", async () => follow(await post(route("jobs", job.id, "cancel"))));
  const running = h("div.running", { hidden: true }, bar, stage, cancel);
  let job;

  async function showVersions() {
    const [current, { items }] = await Promise.all([get(path()), get(path("versions"))]);
    const serve = (version) => post(path("rollback"), { version }).then(showVersions);
    fill(versions, versionList(current, items, !profile.shared && serve));
  }

  if (profile.shared) {
    await showVersions();
    return [h("p.lead", `Every thumb counts at once. Only ${profile.user} can train a model.`), panel("Versions", versions)];
  }

  async function follow(latest) {
    job = latest;
    running.hidden = !isActive(job);
    bar.value = job.progress;
    fill(stage, job.state === "queued" ? "Waiting for a worker" : percent(job.progress));
    if (!isActive(job)) await showVersions();
    fill(outcome, !isActive(job) && ending(job));
  }

  const [kind, promote] = [select(KINDS), select(PROMOTIONS)];
  const choices = h("div.pair", field("Method", kind), field("Switch to it", promote));
  const start = async () => follow(await post("jobs", { kind: kind.value, profile: profile.id, promote: promote.value }));
  const [active] = await Promise.all([all("jobs", { state: "active", user: me.user }), showVersions()]);
  const underWay = active.find((each) => each.profile === profile.id && each.kind in NAMES);
  if (underWay) await follow(underWay);
  poll(POLL_SECONDS, signal, async () => isActive(job) && follow(await get(route("jobs", job.id))));
  return [
    h("p.lead", "Every thumb counts at once, with no training. With many votes, a trained model may do better still."),
    panel("Train a model", form("Retrain", start, choices), running, outcome),
    panel("Versions", versions),
  ];
}
