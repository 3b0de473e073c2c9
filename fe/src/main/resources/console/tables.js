import { remedy } from "./actions.js";
import { call, rights } from "./api.js";
import { bytes, count, seconds, tableKey } from "./format.js";
import { badge, card, code, cutShort, el, link, note, table, tallies, warnings, whyEmpty } from "./view.js";

export const policy = (row) =>
  [
    row.COMPACT === "YES" && "compacts",
    row.RETAIN_SECONDS && `keeps versions for ${seconds(row.RETAIN_SECONDS)}`,
    row.MAX_LAG_SECONDS && `indexes within ${seconds(row.MAX_LAG_SECONDS)}`,
  ]
    .filter(Boolean)
    .join(", ");

const COLUMNS = [
  ["Table", (row) => [link("table", tableKey(row), row.TABLE_NAME), note(`${row.TABLE_CATALOG}.${row.TABLE_SCHEMA}`)], null, "TABLE_NAME"],
  ["Status", (row) => [badge(row.STATUS), note(row.DETAIL)], null, "STATUS"],
  ["Remedy", remedy],
  ["Rows", (row) => count(row.ROWS), "number", "ROWS"],
  ["Fragments", (row) => count(row.FRAGMENTS), "number", "FRAGMENTS"],
  ["Versions", (row) => count(row.VERSIONS), "number", "VERSIONS"],
  ["Size", (row) => bytes(row.SIZE_BYTES), "number", "SIZE_BYTES"],
  ["Policy", (row) => note(policy(row) || "none")],
];

async function noTables(answer) {
  if (answer.warnings.length > 0) return "No table could be read.";
  return rights().admin && (await call("catalogs")).rows.length === 0
    ? ["There is no catalog yet. Point Squire at your tables with ", code('CREATE CATALOG lance PROPERTIES ("type"="lance", "warehouse"="/data/lance")')]
    : "No warehouse holds a table that you may see. A table is a folder named *.lance.";
}

export async function tables(parameters) {
  const answer = await call("tables", parameters);
  const empty = answer.total === 0 && whyEmpty(parameters.filter, await noTables(answer));
  return [
    el("h1", {}, "Tables"),
    tallies("tables", answer, "failing", "ok"),
    warnings(answer),
    card(null, table(answer.rows, COLUMNS, empty, ["tables", parameters]), cutShort(answer)),
  ];
}
