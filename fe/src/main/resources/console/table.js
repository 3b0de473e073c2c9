import { action, remedy } from "./actions.js";
import { call, callAbout, may } from "./api.js";
import { bytes, count, counted, sentences, tableName } from "./format.js";
import { indexList, plots } from "./indexes.js";
import { jobList } from "./jobs.js";
import { plot } from "./plot.js";
import { isSearchable } from "./search.js";
import { policy } from "./tables.js";
import { badge, card, code, cutShort, el, facts, link, nothing, table, warnings } from "./view.js";

const MOST_PLOTTED = 8;
// The types that no index takes as a whole.
const UNINDEXABLE = /^(struct|map|json|time\b|varbinary|unknown|null|array<(array|struct|map))/i;

function columnList(key, columns, indexes) {
  const on = (column) => indexes.filter((index) => index.COLUMN_NAME === column.Field);
  const named = (index, at) => [at > 0 && ", ", link("index", { ...key, index: index.INDEX_NAME }, index.INDEX_NAME)];
  return table(columns, [
    ["Column", (column) => column.Field],
    ["Type", (column) => code(column.Type)],
    ["Nullable", (column) => column.Null.toLowerCase()],
    ["Index", (column) => (on(column).length > 0 ? on(column).map(named) : !UNINDEXABLE.test(column.Type) && action("createIndex", { ...key, column: [column.Field] }))],
    ["Search", (column) => isSearchable(column) && may("SELECT", key) && link("search", { ...key, column: column.Field }, "Try a search")],
  ]);
}

function shapePlots(points) {
  const shape = (title, column, format) =>
    card(title, plot({ title: `${title} over time`, points: points.map((point) => [Number(point.TIME_MS), Number(point[column])]), format }));
  return points.length > 0 && el("div", { class: "row" }, shape("Fragments", "FRAGMENTS", count), shape("Data", "DATA_BYTES", bytes));
}

export async function oneTable({ catalog, database, table: name }) {
  const key = { catalog, database, table: name };
  // One at a time, since the user may be limited to few statements at once.
  const answers = [];
  for (const route of ["table", "index", "policy", "shapes", "history", "jobs"]) answers.push(await callAbout(route, key));
  const [answer, indexes, stated, shapes, history, jobs] = answers;
  const [row] = answer.rows;
  const indexCard = card("Indexes", indexList(indexes.rows, history.rows, "None yet."));
  const jobCard = card("Jobs", jobList(jobs, "None, apart from routine work."), el("p", {}, link("jobs", { ...key, show: "all" }, "All jobs of this table")));
  if (!row) {
    const why = warnings(answer) || nothing("No such table that you may see.");
    return [el("h1", {}, name), why, indexes.rows.length > 0 && indexCard, jobs.rows.length > 0 && jobCard];
  }
  const heading = [el("h1", {}, `${name} `, badge(row.STATUS)), row.DETAIL && el("p", { class: "warning" }, `${sentences(row.DETAIL)} `, remedy(row))];
  if (row.VERSION === null) return [...heading, indexes.rows.length > 0 && indexCard, jobCard];
  const columns = await call("columns", key);
  const canVacuum = row.VERSIONS !== "1" && !row.ADVICE.startsWith("VACUUM");
  return [
    ...heading,
    card(
      null,
      facts([
        ["Table", tableName(key)],
        ["Rows", `${count(row.ROWS)}, and ${count(row.DELETED_ROWS)} deleted, in ${counted(row.FRAGMENTS, "fragment")}`],
        ["Size", `${bytes(row.DATA_BYTES)} of data; ${bytes(row.SIZE_BYTES)} with indexes and old versions`],
        ["Versions", [`${count(row.VERSIONS)} stored; the latest is version ${row.VERSION} `, canVacuum && action("vacuum", key)]],
        ["Policy", [`${policy(row) || "None"} `, action("setPolicy", { ...key, stated: stated.rows[0] ?? {} })]],
      ]),
    ),
    indexCard,
    card("Columns", columnList(key, columns.rows, indexes.rows), cutShort(columns)),
    shapePlots(shapes.rows),
    el("div", { class: "row" }, indexes.rows.slice(0, MOST_PLOTTED).map((index) => plots(index, history.rows, ` of ${index.INDEX_NAME}`))),
    jobCard,
  ];
}
