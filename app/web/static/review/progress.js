// How far a review has got, and its report.

import { call, download, get, saveFile } from "../api.js";
import { includesChart } from "../charts.js";
import { button, field, panel, select, table, tile } from "../controls.js";
import { fill, h } from "../dom.js";
import { number, percent } from "../format.js";
import { showError } from "../toast.js";
import { reviewRoute } from "./paper.js";

const LEVELS = [0.8, 0.9, 0.95, 0.99].map((level) => [level, percent(level)]);

/** The reviewer's choice holds on both pages, so that the report quotes the test that they looked at. */
const targetKey = (profile) => `tamiz.target ${profile.created_at}`;
const targetOf = (profile) => JSON.parse(localStorage.getItem(targetKey(profile))) ?? { recall: 0.95, confidence: 0.95 };

const verdict = ({ safe, sentence, assumption }) => [
  h("p", h("strong", safe ? "It is safe to stop." : "Keep screening.")),
  h("blockquote.quotable", sentence),
  h("p.muted", assumption),
];

function stopPanel(profile, stop) {
  const [recall, confidence, outcome] = [select(LEVELS, stop.recall), select(LEVELS, stop.confidence), h("div", verdict(stop))];
  async function ask() {
    localStorage.setItem(targetKey(profile), JSON.stringify({ recall: recall.value, confidence: confidence.value }));
    fill(outcome, verdict((await get(reviewRoute(profile), targetOf(profile))).stop));
  }
  const choices = h("div.pair", { oninput: () => ask().catch(showError) }, field("Recall to reach", recall, "Choose it before you start."), field("Confidence", confidence));
  return panel("When to stop", outcome, choices);
}

function agreementPanel(agreement) {
  const rows = agreement.map(({ reviewers, papers, agreed, kappa }) => [reviewers.join(" and "), number(papers), percent(agreed / papers), kappa?.toFixed(2) ?? "–"]);
  return rows.length > 0 && panel("Agreement", table(["Reviewers", "Papers", "Agreed", "Cohen's kappa"], rows));
}

export async function progress({ profile }) {
  const found = await get(reviewRoute(profile), targetOf(profile));
  const open = [found.awaiting && `${number(found.awaiting)} need another decision`, found.maybe && `${number(found.maybe)} maybe`];
  return [
    h(
      "dl.tiles",
      tile("Screened", number(found.screened), `of ${number(found.documents)}`),
      tile("Left", number(found.unscreened), open.filter(Boolean).join(", ")),
      tile("Included", number(found.included), `${number(found.excluded)} excluded`),
      profile.review.reviewers > 1 && tile("Conflicts", number(found.conflicts), "for the owner to settle"),
    ),
    stopPanel(profile, found.stop),
    found.screened > 0 && panel("Includes found against papers read", includesChart(found.curve, found.documents)),
    agreementPanel(found.agreement),
  ];
}

function countsTable({ identified, files, duplicates, not_screened, screened, excluded, reasons, conflicts, included }) {
  const parts = (counts, nameless) => counts.map(({ name, count }) => [h("bdi.part", name ?? nameless), count]);
  const rows = [
    ["Records identified", identified],
    ...parts(files, "Other sources"),
    ["Duplicates removed", duplicates],
    ["Not screened", not_screened],
    ["Screened", screened],
    ["Excluded", excluded],
    ...parts(reasons, "No reason given"),
    ...(conflicts ? [["Conflicts not yet settled", conflicts]] : []),
    ["Included", included],
  ];
  return table(["Stage", "Records"], rows.map(([name, count]) => [name, number(count)]));
}

export async function report({ profile, signal }) {
  const [counts, diagram] = await Promise.all([
    get(reviewRoute(profile, "report"), targetOf(profile)),
    call("GET", reviewRoute(profile, "diagram"), { asBlob: true }),
  ]);
  const src = URL.createObjectURL(diagram);
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  const saving = (label, name, query) => button(label, () => download(reviewRoute(profile, "export"), query, `${profile.id} ${name}.${query.format}`));
  const downloads = [
    saving("Decisions as CSV", "decisions", { format: "csv" }),
    saving("Decisions as RIS", "decisions", { format: "ris" }),
    saving("Includes as RIS", "includes", { format: "ris", status: "included" }),
    button("Diagram as SVG", () => saveFile(diagram, `${profile.id} PRISMA.svg`)),
  ];
  return [
    panel("PRISMA 2020 counts", countsTable(counts), h("blockquote.quotable", counts.stop.sentence)),
    panel("Flow diagram", h("img.diagram", { src, alt: "The counts above as a PRISMA 2020 flow diagram" })),
    panel("Download", h("p.muted", "ASReview reads the decisions from either file, and Zotero reads the RIS."), h("div.actions", downloads)),
  ];
}
