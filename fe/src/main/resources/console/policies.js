import { action, button } from "./actions.js";
import { call, mayChange, rights } from "./api.js";
import { count, scopeName, tableKey } from "./format.js";
import { card, cutShort, el, link, note, table, whyEmpty } from "./view.js";

const scope = (row) => (row.TABLE_NAME ? link("table", tableKey(row), scopeName(tableKey(row))) : scopeName(tableKey(row)));

/** The catalogs and databases that the user may change as a whole. */
async function alterableScopes() {
  if (rights().ALTER.every((path) => path.length > 2)) return [];
  const scopes = [];
  for (const { CatalogName: catalog } of (await call("catalogs")).rows) {
    // A catalog whose storage is down must not hide the others.
    const { rows } = await call("databases", { catalog }).catch(() => ({ rows: [] }));
    const databases = rows.map((row) => row.Database).filter((database) => database !== "information_schema");
    scopes.push({ catalog }, ...databases.map((database) => ({ catalog, database })));
  }
  return scopes.filter(mayChange);
}

const POLICY_COLUMNS = [
  ["Scope", scope],
  ["Compacts", (row) => ({ true: "yes", false: "no" })[row.COMPACT]],
  ["Max lag", (row) => row.MAX_LAG],
  ["Retention", (row) => (row.RETAIN === "off" ? "for good" : row.RETAIN)],
  ["Action", (row) => action("setPolicy", { ...tableKey(row), stated: row })],
];

const RULE_COLUMNS = [
  ["Scope", scope],
  ["Index", (row) => [row.INDEX_NAME, note(`${row.INDEX_TYPE ?? "The usual type"} on ${row.COLUMN_NAME} ${row.PROPERTIES === "{}" ? "" : row.PROPERTIES}`)]],
  ["Indexed", (row) => count(row.INDEXED_TABLES), "number"],
  ["Pending", (row) => count(row.PENDING_TABLES), "number"],
  ["Dropped", (row) => count(row.DROPPED_TABLES), "number"],
  ["Unfit", (row) => count(row.UNFIT_TABLES), "number"],
  ["Action", (row) => action("dropRule", { ...tableKey(row), index: row.INDEX_NAME })],
];

export async function policies() {
  const stated = await call("policies");
  const rules = await call("rules");
  const scopes = await alterableScopes();
  const taken = new Set(stated.rows.map((row) => scopeName(tableKey(row))));
  const offer = (name, among) => among.length > 0 && el("p", {}, button(name, { scopes: among }));
  return [
    el("h1", {}, "Policies"),
    card(
      "Upkeep",
      note("A policy has tables compacted, indexed and vacuumed. What a table does not state comes from its database, and then from its catalog."),
      table(stated.rows, POLICY_COLUMNS, whyEmpty("", "No policy is set.")),
      cutShort(stated),
      offer("newPolicy", scopes.filter((each) => !taken.has(scopeName(each)))),
    ),
    card(
      "Index rules",
      note("A rule gives an index to every table that has the column. The figures count its tables."),
      table(rules.rows, RULE_COLUMNS, whyEmpty("", "There is no rule.")),
      cutShort(rules),
      offer("createRule", scopes),
    ),
  ];
}
