import { all, get, post, profileRoute, route } from "../api.js";
import { button, field, form, panel, row, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { ago, count, percent } from "../format.js";
import { poll } from "../polling.js";

const POLL_SECONDS = 0.4;
const KINDS = [["rbf", "RBF network"], ["pheromone", "Pheromone trails"]];
const NAMES = { ...Object.fromEntries(KINDS), adaptive: "Adaptive model", centroid: "Centroid model" };
const PROMOTIONS = [["if_better", "If it does clearly better"], ["always", "In any case"], ["never", "No, only keep it"]];

const isActive = (job) => ["queued", "running"].includes(job.state);

/** The condition of a clear win that it did not meet. */
function shortfall({ enough_labels, surely_ahead, ranks_as_well, ...measures }) {
  if (!enough_labels) return "too few votes to tell";
  if (!ranks_as_well) {
    const [own, other] = [measures.challenger_average_precision, measures.incumbent_average_precision].map(percent);
    return `it ranks worse, with an average precision of ${own} against ${other}`;
  }
  if (!surely_ahead) return measures.confidence > 0.5 ? "on so few votes, its lead may be chance" : "it is not ahead";
  return `it would deliver ${percent(measures.challenger_delivered)} of the stream, against ${percent(measures.incumbent_delivered)}`;
}

function outcomeText({ state, error, promote, result }) {
  if (state === "cancelled") return "Training was cancelled.";
  if (state === "failed") return `Training failed, and the old model serves on. ${error}`;
  const trained = `Version ${result.version} is trained`;
  if (result.promoted) return `${trained}, and now serves.`;
  return `${trained} and kept${promote === "if_better" ? `, but did not clearly win: ${shortfall(result.measures)}` : ""}. The old model serves on.`;
}

function measured({ measures, labels, created_at }) {
  const { challenger_f1: challenger, incumbent_f1: incumbent } = measures;
  const comparison = challenger || incumbent ? ` · F1 ${percent(challenger)} against ${percent(incumbent)}` : "";
  const lost = "surely_ahead" in measures && !measures.clear_win ? ` · no clear win: ${shortfall(measures)}` : "";
  return `${count(labels, "vote")} · ${ago(created_at)}${comparison}${lost}`;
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
  const path = (...segments) => profileRoute(profile, ...segments);
  const [versions, outcome, stage] = [h("div"), h("p.outcome", { role: "status" }), h("span.muted")];
  const bar = h("progress", { max: 1, "aria-label": "Training" });
  const running = h("div.running", { hidden: true }, bar, stage, button("Cancel", cancel));
  let jobs = [];

  async function showVersions() {
    const [current, { items }] = await Promise.all([get(path()), get(path("versions"))]);
    const serve = (version) => post(path("rollback"), { version }).then(() => (fill(outcome), showVersions()));
    fill(versions, versionList(current, items, !profile.shared && serve));
  }

  if (profile.shared) {
    await showVersions();
    return [h("p.lead", `Every thumb counts at once. Only ${profile.user} can train a model.`), panel("Versions", versions)];
  }

  /** Another tab, or a schedule, may have started some too. */
  async function activeJobs() {
    const active = await all("jobs", { state: "active", user: me.user });
    return active.filter((each) => each.profile === profile.id && each.kind in NAMES);
  }

  async function cancel() {
    const ids = new Set([...jobs, ...(await activeJobs())].map(({ id }) => id));
    await follow(await Promise.all([...ids].map((id) => post(route("jobs", id, "cancel")))));
  }

  async function follow(latest) {
    jobs = latest;
    const job = jobs.find(isActive);
    [running.hidden, starting.hidden, bar.value] = [!job, Boolean(job), job?.progress ?? 0];
    fill(stage, job?.state === "queued" ? "Waiting for a worker" : percent(bar.value));
    if (!job) await showVersions();
    fill(outcome, !job && [...new Set(jobs.map(outcomeText))].join(" "));
  }

  const [kind, promote] = [select(KINDS), select(PROMOTIONS)];
  const start = async () => follow([await post("jobs", { kind: kind.value, profile: profile.id, promote: promote.value })]);
  const starting = form("Retrain", start, h("div.pair", field("Method", kind), field("Switch to it", promote)));
  await Promise.all([activeJobs().then(follow), showVersions()]);
  poll(POLL_SECONDS, signal, async () => {
    const asked = jobs;
    const latest = asked.some(isActive) && (await Promise.all(asked.map(({ id }) => get(route("jobs", id)))));
    if (latest && asked === jobs) await follow(latest);
  });
  return [
    h("p.lead", "Every thumb counts at once, with no training. With many votes, a trained model may do better still."),
    panel("Train a model", starting, running, outcome),
    panel("Versions", versions),
  ];
}
