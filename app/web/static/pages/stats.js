import { get, profileRoute } from "../api.js";
import { precisionChart, volumeChart } from "../charts.js";
import { notice, panel, tile } from "../controls.js";
import { h } from "../dom.js";
import { count, interval, number, percent } from "../format.js";
import { profileUrl } from "../navigation.js";
import { chips } from "../reasons.js";

/** The problem, the tab on which to fix it, and the text of the link to that tab. */
const ADVICE = {
  silent: ["Nothing has passed lately.", "held-back", "Rescue something that was held back"],
  flooding: ["Much of the stream passes.", "inbox", "Turn down what you do not want"],
  declining: ["Its latest deliveries were worse than those before.", "teach", "Settle some close calls"],
  drift: ["Precision has fallen and stayed down.", "settings", "If your interest has moved, start over"],
};
const ABOUT_PRECISION = "How much of what it delivered you wanted. Every ten votes or so add a point, with its 95% interval.";

const shareTile = (name, share, otherwise) =>
  share ? tile(name, percent(share.value), `likely ${interval(share)}`) : tile(name, "–", otherwise);

export async function stats({ profile }) {
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const found = await get(profileRoute(profile, "stats"), { timezone, earlier: true });
  const { labels: { relevant, irrelevant }, precision_over_time: points, volume, earlier, top_terms: terms } = found;
  const link = (label, ...segments) => h("a", { href: profileUrl(profile, ...segments) }, label);
  const warnings = [...found.conditions, ...(found.drift ? ["drift"] : [])].map((name) => {
    const [trouble, tab, remedy] = ADVICE[name];
    return notice(trouble, !(profile.shared && tab === "settings") && [" ", link(remedy, tab), "."]);
  });
  return [
    found.note && notice(found.note),
    found.encoder.mode !== "off" && found.encoder.note && notice(found.encoder.note),
    warnings,
    h(
      "dl.tiles",
      shareTile("Precision", found.precision, link("Judge a delivery", "inbox", "delivered")),
      shareTile("Recall", found.recall, link("Do a spot check", "teach", "sample")),
      found.seen > 0 && tile("Delivered", number(found.delivered), `of ${count(found.seen, "arrival")}`),
      earlier.documents > 0 && tile("Found", number(earlier.passing), `among ${count(earlier.documents, "earlier document")}`),
      tile("Votes", number(relevant + irrelevant), `${number(relevant)} up, ${number(irrelevant)} down`),
    ),
    panel(
      "Precision over time",
      points.length
        ? [h("p.muted", ABOUT_PRECISION), precisionChart(points)]
        : h("p.muted", "This starts when you judge something that was delivered after the profile was made."),
    ),
    panel(
      "Deliveries a day",
      volume.length
        ? [h("p.muted", `By the day of publication, in ${timezone} time.`), volumeChart(volume)]
        : h("p.muted", "This starts with the first document that arrives and passes."),
    ),
    terms.length > 0 && panel("What it looks for", chips(terms)),
  ];
}
