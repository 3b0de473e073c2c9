// Listings give every value as text, and NULL as null.

export const count = (text) => (text == null ? "" : Number(text).toLocaleString("en"));

export const counted = (text, one, many = `${one}s`) => `${count(text)} ${Number(text) === 1 ? one : many}`;

function scaled(text, units) {
  if (text == null) return "";
  const [size, unit] = units.findLast(([least]) => Number(text) >= least) ?? units[0];
  return `${Number((text / size).toFixed(1))} ${unit}`;
}

export const seconds = (text) => scaled(text, [[1, "s"], [60, "min"], [3600, "h"], [86400, "d"]]);

export const bytes = (text) => scaled(text, [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"], [1e12, "TB"]]);

export const moment = (ms) => `${new Date(Number(ms)).toISOString().slice(0, 19).replace("T", " ")} UTC`;

/** In seconds, from a time as listings spell it to one in ms. */
export const since = (text, nowMs) => Math.max(0, Math.round((nowMs - Date.parse(`${text.replace(" ", "T")}Z`)) / 1000));

export const sentences = (...texts) => texts.filter(Boolean).map((text) => text.replace(/\.?$/, ".")).join(" ");

/** The row of a policy or a rule may name only a catalog or a database. */
export const tableKey = (row) => ({ catalog: row.TABLE_CATALOG, database: row.TABLE_SCHEMA, table: row.TABLE_NAME });

export const tableName = (key) => [key.catalog, key.database, key.table].filter(Boolean).join(".");

export const scopeName = (key) => `${key.table ? "table" : key.database ? "database" : "catalog"} ${tableName(key)}`;
