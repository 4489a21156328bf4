// The two charts. Marks are placed in percent, so that they stretch with the page and the lettering does not.

import { table } from "./controls.js";
import { h, svg } from "./dom.js";
import { count, day, DAY_MS, interval, number, percent } from "./format.js";

const MIN_DAYS = 7;
const MAX_DAYS = 60;

const across = (share) => `${share * 100}%`;
const up = (share) => across(1 - share);

/** `levels` are the labels of evenly spaced grid lines, from the bottom. */
function chart({ summary, levels, ends, marks, figures }) {
  const grid = levels.map((label, at) => {
    const y = up(at / (levels.length - 1));
    return [svg("line.grid", { x1: 0, x2: "100%", y1: y, y2: y }), svg("text.level", { x: -8, y }, label)];
  });
  return h(
    "figure.chart",
    svg("svg", { role: "img", "aria-label": summary }, grid, marks),
    h("figcaption", ends.map((end) => h("span", end))),
    h("details", h("summary", "As a table"), figures),
  );
}

export function precisionChart(points) {
  const x = (at) => across((at + 0.5) / points.length);
  const described = points.map((point) => [day(point.until), percent(point.value), interval(point), point.judged]);
  const marks = points.map((point, at) => [
    svg("line.interval", { x1: x(at), x2: x(at), y1: up(point.low), y2: up(point.high) }),
    at > 0 && svg("line.trend", { x1: x(at - 1), x2: x(at), y1: up(points[at - 1].value), y2: up(point.value) }),
    svg("circle.point", { cx: x(at), cy: up(point.value), r: 4.5 }, svg("title", described[at].slice(0, 3).join(", "))),
  ]);
  return chart({
    summary: `Precision over time, lately ${percent(points.at(-1).value)}`,
    levels: ["0%", "50%", "100%"],
    ends: points.length > 1 ? ["First votes", "Latest votes"] : [],
    marks,
    figures: table(["Until", "Precision", "95% interval", "Votes"], described),
  });
}

/** The latest days, with the quiet ones filled in. They run up to today, unless the stream is an archive. */
function calendar(volume) {
  const delivered = new Map(volume.map((each) => [Date.parse(each.day), each.delivered]));
  const [first, latest] = [volume[0], volume.at(-1)].map((each) => Date.parse(each.day));
  // Here a local day stands as the UTC day of the same date.
  const today = Math.floor((Date.now() - new Date().getTimezoneOffset() * 60_000) / DAY_MS) * DAY_MS;
  const last = today - latest < (MAX_DAYS / 2) * DAY_MS ? Math.max(today, latest) : latest;
  const length = Math.min(MAX_DAYS, Math.max(MIN_DAYS, (last - first) / DAY_MS + 1));
  const moments = Array.from({ length }, (_, at) => last - (length - 1 - at) * DAY_MS);
  return moments.map((moment) => [day(moment, "UTC"), delivered.get(moment) ?? 0]);
}

export function volumeChart(volume) {
  const days = calendar(volume);
  const most = Math.max(...days.map(([, delivered]) => delivered));
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most)) - 1);
  const top = Math.ceil(most / step) * step;
  const marks = days.map(([name, delivered], at) => {
    const [x, width] = [across((at + 0.18) / days.length), across(0.64 / days.length)];
    const shape = { x, width, y: up(delivered / top), height: across(delivered / top), rx: 2 };
    return svg("rect.bar", shape, svg("title", `${name}: ${number(delivered)}`));
  });
  return chart({
    summary: `Deliveries a day over ${count(days.length, "day")}, at most ${number(most)}`,
    levels: [0, top / 2, top].map(number),
    ends: [days[0][0], days.at(-1)[0]],
    marks,
    figures: table(["Day", "Delivered"], days),
  });
}

/** `curve` holds [papers read, includes found] pairs, out of `documents` papers. */
export function includesChart(curve, documents) {
  const [read, found] = curve.at(-1);
  const top = Math.max(2, Math.ceil(found / 2) * 2);
  const place = ([papers, includes]) => [across(papers / documents), up(includes / top)];
  const marks = curve.slice(1).map((point, at) => {
    const [[x1, y1], [x2, y2]] = [curve[at], point].map(place);
    return svg("line.trend", { x1, y1, x2, y2 });
  });
  return chart({
    summary: `${count(found, "include")} found in ${count(read, "paper")}`,
    levels: [0, top / 2, top].map(number),
    ends: ["0", count(documents, "paper")],
    marks,
    figures: table(["Papers read", "Includes found"], curve.filter((_, at) => at % 10 === 0 || at === curve.length - 1)),
  });
}
