import { remedy } from "./actions.js";
import { call, callAbout, rights } from "./api.js";
import { bytes, count, moment, seconds, sentences, tableKey, tableName } from "./format.js";
import { plot } from "./plot.js";
import { badge, card, cutShort, el, facts, link, note, nothing, table, tallies, warnings, whyEmpty } from "./view.js";

const keyOf = (row) => ({ ...tableKey(row), index: row.INDEX_NAME });
const lastJob = (row) => row.LAST_JOB && link("job", { job: row.LAST_JOB }, row.LAST_JOB);
const pointsOf = (row, history, column) => history.filter((point) => point.INDEX_NAME === row.INDEX_NAME && point[column] != null);
const isOnTime = (row) => row.STATUS === "behind" && row.MAX_LAG_SECONDS !== null && Number(row.LAG_SECONDS) <= Number(row.MAX_LAG_SECONDS);
const mend = (row) => !isOnTime(row) && remedy(row);

function explanation(row) {
  if (row.STATUS !== "behind") return sentences(row.DETAIL);
  const outlook = isOnTime(row) ? "It will catch up by itself" : row.MAX_LAG_SECONDS && "It is overdue; its table's status and its last job may say why";
  return sentences(row.DETAIL, outlook || (row.UNINDEXED_ROWS !== "0" && "Searches scan the rows that it lacks"));
}

function recall(row, history) {
  const measured = pointsOf(row, history, "RECALL").at(-1);
  const remarks = [measured && `on ${moment(measured.TIME_MS).slice(0, 10)}`, row.TARGET_RECALL && `target ${row.TARGET_RECALL}`];
  return row.LAST_RECALL && [`${row.LAST_RECALL} `, note(remarks.filter(Boolean).join(", "))];
}

const lag = (row) => row.LAG_SECONDS && [`${seconds(row.LAG_SECONDS)} `, note(row.MAX_LAG_SECONDS && `max ${seconds(row.MAX_LAG_SECONDS)}`)];

export const indexList = (rows, history, whenEmpty, address) =>
  table(
    rows,
    [
      ["Index", (row) => [link("index", keyOf(row), row.INDEX_NAME), note(`${row.INDEX_TYPE} on ${tableName(tableKey(row))} (${row.COLUMN_NAME})`)], null, "INDEX_NAME"],
      ["Status", (row) => [badge(row.STATUS), note(explanation(row))], null, "STATUS"],
      ["Remedy", mend],
      ["Indexed", (row) => count(row.INDEXED_ROWS), "number", "INDEXED_ROWS"],
      ["Unindexed", (row) => count(row.UNINDEXED_ROWS), "number", "UNINDEXED_ROWS"],
      ["Lag", lag, "number", "LAG_SECONDS"],
      ["Recall", (row) => recall(row, history), "number", "LAST_RECALL"],
      ["Size", (row) => bytes(row.SIZE_BYTES), "number", "SIZE_BYTES"],
      ["Last job", lastJob, "number"],
    ],
    whenEmpty,
    address,
  );

export async function indexes(parameters) {
  const answer = await call("indexes", parameters);
  const howTo = rights().mutable && rights().ALTER.length > 0 && [" To create one, open a ", link("tables", {}, "table"), " and choose a column."];
  const none = answer.warnings.length > 0 ? "No index could be read." : ["No table has an index yet.", howTo];
  return [
    el("h1", {}, "Indexes"),
    tallies("indexes", answer, "failing", "fresh"),
    warnings(answer),
    card(null, indexList(answer.rows, [], whyEmpty(parameters.filter, none), ["indexes", parameters]), cutShort(answer)),
  ];
}

/** Only those that have a point. */
export function plots(row, history, suffix) {
  const goal = (name, text) => text && { name, value: Number(text) };
  const chart = (name, column, unit, options) => {
    const points = pointsOf(row, history, column).map((point) => [Number(point.TIME_MS), point[column] / unit]);
    return points.length > 0 && card(`${name}${suffix}`, plot({ title: `${name}${suffix} over time`, points, ...options }));
  };
  return [
    chart("Lag", "LAG_MS", 1000, { goal: goal("max_lag", row.MAX_LAG_SECONDS), format: seconds }),
    chart("Recall@10", "RECALL", 1, { goal: goal("target", row.TARGET_RECALL), top: 1, format: (value) => String(Number(value.toFixed(3))) }),
  ];
}

export async function index(key) {
  const answer = await callAbout("index", key);
  const [row] = answer.rows;
  if (!row) return [el("h1", {}, key.index), warnings(answer) || nothing("No such index that you may see.")];
  const history = (await callAbout("history", key)).rows;
  return [
    el("h1", {}, `${row.INDEX_NAME} `, badge(row.STATUS)),
    explanation(row) && el("p", { class: "warning" }, `${explanation(row)} `, mend(row)),
    el("div", { class: "row" }, plots(row, history, "")),
    card(
      null,
      facts([
        ["Table", link("table", tableKey(row), tableName(tableKey(row)))],
        ["Type", `${row.INDEX_TYPE} on ${row.COLUMN_NAME}`],
        ["Definition", row.DEFINITION],
        ["Rows", row.UNINDEXED_ROWS && `${count(row.INDEXED_ROWS)} indexed, ${count(row.UNINDEXED_ROWS)} unindexed`],
        ["Lag", lag(row)],
        ["Segments", row.SEGMENTS && `${row.SEGMENTS}, of ${bytes(row.SIZE_BYTES)} in all`],
        ["Resident", row.RESIDENT_BACKENDS !== "0" && `${bytes(row.RESIDENT_BYTES)} in memory, ${bytes(row.RESIDENT_SEGMENT_BYTES)} on the backends' disks`],
        ["Recall@10", recall(row, history)],
        ["Search settings", row.SEARCH_SETTINGS],
        ["Last job", lastJob(row)],
      ]),
    ),
  ];
}
