import { action } from "./actions.js";
import { call, callAbout } from "./api.js";
import { indexList, plots } from "./indexes.js";
import { jobList } from "./jobs.js";
import { plot } from "./plot.js";
import { badge, bytes, card, code, count, cutShort, el, facts, link, note, nothing, seconds, table } from "./view.js";
import { tableKey, tableName, tally, warnings, whyEmpty } from "./view.js";

const MOST_PLOTTED = 8;
const POLICY = '("compact"="true", "retain"="7d", "max_lag"="60s")';

const policy = (row) =>
  [
    row.COMPACT === "YES" && "compacts",
    row.RETAIN_SECONDS && `keeps ${seconds(row.RETAIN_SECONDS)}`,
    row.MAX_LAG_SECONDS && `indexes within ${seconds(row.MAX_LAG_SECONDS)}`,
  ]
    .filter(Boolean)
    .join(", ");

/** A table's own status leaves out the indexes that it has lost, and those that failed a check. */
function judged(row, indexes) {
  const key = tableKey(row);
  const troubled = indexes.find(
    (index) => ["lost", "failing"].includes(index.STATUS) && JSON.stringify(tableKey(index)) === JSON.stringify(key),
  );
  if (troubled) {
    const name = troubled.INDEX_NAME;
    const why = `Index ${name} is ${troubled.STATUS}. ${troubled.DETAIL}`;
    return { ...row, word: "failing", why, remedy: action(row, "build", { ...key, index: name }, name) };
  }
  const route = row.ADVICE.match(/^(OPTIMIZE|VACUUM) /)?.[1].toLowerCase();
  return { ...row, word: row.STATUS.replace("_", " "), why: row.DETAIL, remedy: route && action(row, route, key, row.TABLE_NAME) };
}

async function noTables() {
  return (await call("catalogs")).rows.length === 0
    ? ["There is no catalog yet. Point Squire at your tables with ", code('CREATE CATALOG lance PROPERTIES ("type"="lance", "warehouse"="/data/lance")')]
    : "No warehouse holds a table that you may see. A table is a folder named *.lance.";
}

export async function tables({ filter }) {
  const [answer, indexes] = await Promise.all([call("tables", { filter }), call("indexes", { filter })]);
  const troubled = indexes.rows.filter((index) => ["lost", "failing"].includes(index.STATUS));
  const all = answer.rows.map((row) => judged(row, troubled));
  const [failing, fine] = ["failing", "ok"].map((word) => all.filter((row) => row.word === word));
  const others = all.filter((row) => !["failing", "ok"].includes(row.word));
  const columns = [
    ["Table", (row) => [link("table", tableKey(row), row.TABLE_NAME), note(`${row.TABLE_CATALOG}.${row.TABLE_SCHEMA}`)]],
    ["Status", (row) => [badge(row.word), note(row.why)]],
    ["Remedy", (row) => row.remedy],
    ["Rows", (row) => count(row.ROWS), "number"],
    ["Fragments", (row) => count(row.FRAGMENTS), "number"],
    ["Versions", (row) => count(row.VERSIONS), "number"],
    ["Size", (row) => bytes(row.SIZE_BYTES), "number"],
    ["Policy", (row) => policy(row) || note("none")],
  ];
  const empty = all.length === 0 && whyEmpty(answer, filter, await noTables());
  return [
    el("h1", {}, "Tables"),
    el("div", { class: "row" }, tally("failing", failing.length), tally("behind", others.length, "need care"), tally("ok", fine.length)),
    warnings(answer),
    cutShort(answer),
    card(null, table([...failing, ...others, ...fine], columns, empty)),
  ];
}

export async function oneTable({ catalog, database, table: name }) {
  const key = { catalog, database, table: name };
  const [answer, indexes, shapes, history, jobs] = await Promise.all(
    ["table", "index", "shapes", "history", "jobs"].map((route) => callAbout(route, key)),
  );
  if (answer.rows.length === 0) return [el("h1", {}, name), warnings(answer), nothing("No such table that you may see.")];
  const row = judged(answer.rows[0], indexes.rows);
  const quoted = Object.values(key).map((part) => (/^[a-z_]\w*$/i.test(part) ? part : `\`${part.replaceAll("`", "``")}\``)).join(".");
  const shape = (title, column, format) =>
    card(
      title,
      plot({
        title: `${title} over time`,
        points: shapes.rows.map((point) => [Number(point.TIME_MS), Number(point[column])]),
        format,
        whenEmpty: "Squire records this once the table has a policy, or an index that it keeps.",
      }),
    );
  return [
    el("h1", {}, `${name} `, badge(row.word)),
    row.why && el("p", { class: "warning" }, `${row.why} `, row.remedy),
    card(
      null,
      facts([
        ["Table", tableName(key)],
        ["Rows", `${count(row.ROWS)}, and ${count(row.DELETED_ROWS)} deleted, in ${count(row.FRAGMENTS)} fragments`],
        ["Size", `${bytes(row.DATA_BYTES)} of data; ${bytes(row.SIZE_BYTES)} with indexes and all ${count(row.VERSIONS)} versions`],
        ["Policy", policy(row) || ["None. To have it kept in shape: ", code(`ALTER TABLE ${quoted} SET UPKEEP ${POLICY}`)]],
      ]),
    ),
    card("Indexes", indexList(indexes.rows, history.rows, ["None yet. Make one with ", code(`CREATE INDEX ON ${quoted} (column)`)])),
    el("div", { class: "row" }, shape("Fragments", "FRAGMENTS", count), shape("Data", "DATA_BYTES", bytes)),
    el("div", { class: "row" }, indexes.rows.slice(0, MOST_PLOTTED).map((index) => plots(index, history.rows, ` of ${index.INDEX_NAME}`))),
    card("Jobs", jobList(jobs, "None, apart from routine work."), el("p", {}, link("jobs", { filter: tableName(key), show: "all" }, "All jobs of this table"))),
  ];
}
