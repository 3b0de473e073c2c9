import { moment } from "./format.js";
import { el, svg } from "./view.js";

const MOST_DOTS = 40;
const DAY_MS = 86400e3;

/**
 * Points are [time in ms, value]. The goal, if any, is { name, value }, and is drawn as a dashed line.
 * Places are percentages, so the plot takes any width while its labels keep their size.
 */
export function plot({ title, points, goal, top, format }) {
  const [first, last] = [points[0][0], points.at(-1)[0]];
  const most = top ?? 2 * Math.ceil(0.55 * Math.max(1, goal?.value ?? 0, ...points.map(([, value]) => value)));
  const x = (time) => (last === first ? 50 : (100 * (time - first)) / (last - first));
  const y = (value) => 100 - (100 * value) / most;
  const rule = (value, kind) => svg("line", { class: kind, x1: 0, x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` });
  const label = (atX, value, [dx, dy], anchor, text) => svg("text", { x: `${atX}%`, y: `${y(value)}%`, dx, dy, "text-anchor": anchor }, text);
  const clock = (time) => (last - first > DAY_MS ? moment(time).slice(5, 16) : moment(time).slice(11));
  const line = svg("polyline", { points: points.map(([time, value]) => `${x(time)},${y(value)}`).join(" ") });
  const drawing = svg(
    "svg",
    { role: "img", "aria-label": title },
    [0, most / 2, most].flatMap((value) => [rule(value, "grid"), label(0, value, [-8, 4], "end", format(value))]),
    goal && [rule(goal.value, "goal"), label(0, goal.value, [4, 15], "start", `${goal.name} ${format(goal.value)}`)],
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, line),
    points.length <= MOST_DOTS &&
      points.map(([time, value]) =>
        svg("circle", { cx: `${x(time)}%`, cy: `${y(value)}%`, r: 3 }, svg("title", {}, `${format(value)} at ${moment(time)}`)),
      ),
    label(x(first), 0, [0, 20], last === first ? "middle" : "start", clock(first)),
    last > first && label(100, 0, [0, 20], "end", clock(last)),
  );
  return el("div", { class: "plot" }, drawing);
}
