import { call } from "./api.js";
import { plot } from "./plot.js";
import { badge, bytes, card, count, el, facts, link, nothing, seconds, table, tone, warnings } from "./view.js";

const MOST_LISTED = 1000;

const tableOf = (row) => `${row.TABLE_CATALOG}.${row.TABLE_SCHEMA}.${row.TABLE_NAME}`;
const keyOf = (row) => ({ catalog: row.TABLE_CATALOG, database: row.TABLE_SCHEMA, table: row.TABLE_NAME, index: row.INDEX_NAME });
const lastJob = (row) => row.LAST_JOB && link("job", { job: row.LAST_JOB }, row.LAST_JOB);

export async function indexes({ filter }) {
  const answer = await call("indexes", { filter });
  const tally = (status) => {
    const found = answer.rows.filter((row) => row.STATUS === status).length;
    return el("div", { class: "card count" }, el("b", { class: found ? tone(status) : "faint" }, found), status);
  };
  const columns = [
    ["Index", (row) => [link("index", keyOf(row), row.INDEX_NAME), el("small", {}, `${tableOf(row)} (${row.COLUMN_NAME})`)]],
    ["Type", (row) => row.INDEX_TYPE],
    ["Status", (row) => [badge(row.STATUS), el("small", {}, row.DETAIL)]],
    ["Indexed", (row) => count(row.INDEXED_ROWS), "number"],
    ["Unindexed", (row) => count(row.UNINDEXED_ROWS), "number"],
    ["Lag", (row) => [seconds(row.LAG_SECONDS), row.MAX_LAG_SECONDS && el("small", {}, `max ${seconds(row.MAX_LAG_SECONDS)}`)], "number"],
    ["Recall", (row) => [row.LAST_RECALL, row.TARGET_RECALL && el("small", {}, `target ${row.TARGET_RECALL}`)], "number"],
    ["Segments", (row) => row.SEGMENTS, "number"],
    ["Size", (row) => bytes(row.SIZE_BYTES), "number"],
    ["Last job", lastJob, "number"],
  ];
  return [
    el("h1", {}, "Indexes"),
    el("div", { class: "row" }, ["fresh", "behind", "lost", "failing"].map(tally)),
    ...warnings(answer),
    answer.rows.length === MOST_LISTED && nothing(`These are the first ${MOST_LISTED}; filter to see others.`),
    card(null, table(answer.rows, columns, "No indexes that you may see.")),
  ];
}

export async function index(key) {
  const answer = await call("index", key);
  const [row] = answer.rows;
  if (!row) return [el("h1", {}, key.index), ...warnings(answer), nothing("No such index that you may see.")];
  const history = (await call("history", key)).rows;
  const series = (column, unit) =>
    history.filter((point) => point[column] != null).map((point) => [Number(point.TIME_MS), point[column] / unit]);
  const goal = (name, text) => text && { name, value: Number(text) };
  const lag = plot({
    title: "Lag over time",
    points: series("LAG_MS", 1000),
    goal: goal("max_lag", row.MAX_LAG_SECONDS),
    format: seconds,
    whenEmpty: "Squire watches an index once it has built, checked or altered it.",
  });
  const recall = plot({
    title: "Recall over time",
    points: series("RECALL", 1),
    goal: goal("target", row.TARGET_RECALL),
    top: 1,
    format: (value) => String(Number(value.toFixed(3))),
    whenEmpty: "CHECK INDEX and target_recall measure it.",
  });
  return [
    el("h1", {}, `${row.INDEX_NAME} `, badge(row.STATUS)),
    row.DETAIL && el("p", { class: "warning" }, row.DETAIL),
    el("div", { class: "row" }, card("Lag", lag), row.INDEX_TYPE.startsWith("IVF") && card("Recall@10", recall)),
    card(
      null,
      facts([
        ["Table", tableOf(row)],
        ["Type", `${row.INDEX_TYPE} on ${row.COLUMN_NAME}`],
        ["Definition", row.DEFINITION],
        ["Rows", `${count(row.INDEXED_ROWS)} indexed, ${count(row.UNINDEXED_ROWS ?? 0)} unindexed`],
        ["Segments", `${row.SEGMENTS}, of ${bytes(row.SIZE_BYTES)} in all`],
        ["Search settings", row.SEARCH_SETTINGS],
        ["Last job", lastJob(row)],
      ]),
    ),
  ];
}
