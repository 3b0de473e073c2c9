import { action } from "./actions.js";
import { call, callAbout } from "./api.js";
import { plot } from "./plot.js";
import { badge, bytes, card, code, count, cutShort, el, facts, link, moment, note, nothing, seconds, table } from "./view.js";
import { tableKey, tableName, tally, warnings, whyEmpty } from "./view.js";

const keyOf = (row) => ({ ...tableKey(row), index: row.INDEX_NAME });
const lastJob = (row) => row.LAST_JOB && link("job", { job: row.LAST_JOB }, row.LAST_JOB);
const pointsOf = (row, history, column) => history.filter((point) => point.INDEX_NAME === row.INDEX_NAME && point[column] != null);
const build = (row) => row.STATUS !== "fresh" && action(row, "build", keyOf(row), row.INDEX_NAME);

function nextStep(row) {
  if (row.STATUS === "lost") return "BUILD INDEX brings it back, and DROP INDEX IF EXISTS forgets it.";
  if (row.STATUS === "failing") return "Its last job tells more. Once the cause is gone, BUILD INDEX mends it.";
  if (row.STATUS === "fresh") return "";
  if (!row.MAX_LAG_SECONDS) return "Searches scan the rows that it lacks. BUILD INDEX catches up, and a max_lag keeps it so.";
  return Number(row.LAG_SECONDS) > Number(row.MAX_LAG_SECONDS)
    ? "It is overdue: see its table's status and its last job, or run BUILD INDEX."
    : "A refresh will catch up by itself.";
}

function recall(row, history) {
  const measured = pointsOf(row, history, "RECALL").at(-1);
  const remarks = [measured && `on ${moment(measured.TIME_MS)}`, row.TARGET_RECALL && `target ${row.TARGET_RECALL}`];
  return row.LAST_RECALL && [`${row.LAST_RECALL} `, note(remarks.filter(Boolean).join(", "))];
}

export const indexList = (rows, history, whenEmpty) =>
  table(
    rows,
    [
      ["Index", (row) => [link("index", keyOf(row), row.INDEX_NAME), note(`${row.INDEX_TYPE} on ${tableName(tableKey(row))} (${row.COLUMN_NAME})`)]],
      ["Status", (row) => [badge(row.STATUS), note(row.DETAIL), note(nextStep(row))]],
      ["Remedy", build],
      ["Indexed", (row) => count(row.INDEXED_ROWS), "number"],
      ["Unindexed", (row) => count(row.UNINDEXED_ROWS), "number"],
      ["Lag", (row) => [seconds(row.LAG_SECONDS), note(row.MAX_LAG_SECONDS && `max ${seconds(row.MAX_LAG_SECONDS)}`)], "number"],
      ["Recall", (row) => recall(row, history), "number"],
      ["Size", (row) => bytes(row.SIZE_BYTES), "number"],
      ["Last job", lastJob, "number"],
    ],
    whenEmpty,
  );

export async function indexes({ filter }) {
  const answer = await call("indexes", { filter });
  const found = (status) => answer.rows.filter((row) => row.STATUS === status).length;
  const empty = whyEmpty(answer, filter, ["No table has an index yet. Make one with ", code("CREATE INDEX ON items (embedding)")]);
  return [
    el("h1", {}, "Indexes"),
    el("div", { class: "row" }, ["failing", "lost", "behind", "fresh"].map((status) => tally(status, found(status)))),
    warnings(answer),
    cutShort(answer),
    card(null, indexList(answer.rows, [], empty)),
  ];
}

export function plots(row, history, suffix) {
  const series = (column, unit) => pointsOf(row, history, column).map((point) => [Number(point.TIME_MS), point[column] / unit]);
  const goal = (name, text) => text && { name, value: Number(text) };
  const lag = plot({
    title: `Lag${suffix} over time`,
    points: series("LAG_MS", 1000),
    goal: goal("max_lag", row.MAX_LAG_SECONDS),
    format: seconds,
    whenEmpty: "Squire watches an index once it has built, checked or altered it.",
  });
  const recalls = plot({
    title: `Recall${suffix} over time`,
    points: series("RECALL", 1),
    goal: goal("target", row.TARGET_RECALL),
    top: 1,
    format: (value) => String(Number(value.toFixed(3))),
    whenEmpty: "Every build and CHECK INDEX measure it.",
  });
  return [card(`Lag${suffix}`, lag), row.INDEX_TYPE.startsWith("IVF") && card(`Recall@10${suffix}`, recalls)];
}

export async function index(key) {
  const answer = await callAbout("index", key);
  const [row] = answer.rows;
  if (!row) return [el("h1", {}, key.index), warnings(answer), nothing("No such index that you may see.")];
  const history = (await callAbout("history", key)).rows;
  const advice = [row.DETAIL, nextStep(row)].filter(Boolean).join(". ");
  return [
    el("h1", {}, `${row.INDEX_NAME} `, badge(row.STATUS)),
    advice && el("p", { class: "warning" }, `${advice} `, build(row)),
    el("div", { class: "row" }, plots(row, history, "")),
    card(
      null,
      facts([
        ["Table", link("table", tableKey(row), tableName(tableKey(row)))],
        ["Type", `${row.INDEX_TYPE} on ${row.COLUMN_NAME}`],
        ["Definition", row.DEFINITION],
        ["Rows", `${count(row.INDEXED_ROWS)} indexed, ${count(row.UNINDEXED_ROWS ?? 0)} unindexed`],
        ["Segments", `${row.SEGMENTS}, of ${bytes(row.SIZE_BYTES)} in all`],
        ["Recall@10", recall(row, history)],
        ["Search settings", row.SEARCH_SETTINGS],
        ["Last job", lastJob(row)],
      ]),
    ),
  ];
}
