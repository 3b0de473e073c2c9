import { nothing, svg } from "./view.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [560, 190, 72, 550, 14, 166];
const MOST_DOTS = 40;
const DAY_MS = 86400e3;

/** Points are [time in ms, value]. The goal, if any, is { name, value }, and is drawn as a dashed line. */
export function plot({ title, points, goal, top, format, whenEmpty }) {
  if (points.length === 0) return nothing(whenEmpty);
  const [first, last] = [points[0][0], points.at(-1)[0]];
  const most = top ?? 2 * Math.ceil(0.55 * Math.max(1, goal?.value ?? 0, ...points.map(([, value]) => value)));
  const x = (time) => (last === first ? (LEFT + RIGHT) / 2 : LEFT + ((RIGHT - LEFT) * (time - first)) / (last - first));
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / most;
  const rule = (value, kind) => svg("line", { class: kind, x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) });
  const label = (atX, atY, anchor, text) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, text);
  const clock = (time) => `${new Date(time).toISOString().slice(last - first > DAY_MS ? 0 : 11, 19).replace("T", " ")} UTC`;
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    [0, most / 2, most].flatMap((value) => [rule(value, "grid"), label(LEFT - 6, y(value) + 4, "end", format(value))]),
    goal && [rule(goal.value, "goal"), label(LEFT + 4, y(goal.value) + 13, "start", `${goal.name} ${format(goal.value)}`)],
    svg("polyline", { points: points.map(([time, value]) => `${x(time)},${y(value)}`).join(" ") }),
    points.length <= MOST_DOTS &&
      points.map(([time, value]) =>
        svg("circle", { cx: x(time), cy: y(value), r: 3 }, svg("title", {}, `${format(value)} at ${clock(time)}`)),
      ),
    label(x(first), HEIGHT - 6, last === first ? "middle" : "start", clock(first)),
    last > first && label(RIGHT, HEIGHT - 6, "end", clock(last)),
  );
}
