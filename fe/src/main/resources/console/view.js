const MOST_LISTED = 1000;

// Every text enters the page as a text node, never as markup.
const fill = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter((child) => child != null && child !== false));
  return node;
};

export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const TONES = {
  good: ["ok", "fresh", "done", "alive"],
  wait: ["behind", "fragmented", "old versions", "unindexed", "waiting", "running", "draining"],
  faint: ["cancelled", "nothing to do", "released", "left alone", "standing back"],
};

export const tone = (word) => Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "bad";

export const badge = (word) => el("span", { class: `badge ${tone(word)}` }, word);

export const link = (page, parameters, text) => el("a", { href: `#${page}?${new URLSearchParams(parameters)}` }, text);

export const card = (title, ...children) => el("section", { class: "card" }, title && el("h2", {}, title), ...children);

export const nothing = (text) => el("p", { class: "faint" }, text);

export const warnings = (answer) => answer.warnings.map((row) => el("p", { class: "warning" }, row.Message));

/** Each column is [heading, cell of a row, class]. On a phone a row is a block, in which each cell shows its heading. */
export function table(rows, columns, whenEmpty) {
  if (rows.length === 0) return nothing(whenEmpty);
  const line = (tag, content) =>
    el("tr", {}, columns.map((column) => el(tag, { class: column[2] ?? "", "data-label": column[0] }, content(column) || null)));
  return el(
    "table",
    {},
    el("thead", {}, line("th", ([heading]) => heading)),
    el("tbody", {}, rows.map((row) => line("td", ([, cell]) => cell(row)))),
  );
}

export const note = (text) => text && el("small", {}, text);

export const code = (text) => el("code", {}, text);

/** Says why a list is empty: the filter, the grants, or else what is given. */
export function whyEmpty(answer, filter, otherwise) {
  if (!answer.granted) return "You have no grants yet. An administrator can give you one with GRANT.";
  return filter ? `Nothing matches "${filter}".` : otherwise;
}

export const cutShort = (answer) => answer.rows.length === MOST_LISTED && nothing(`These are the first ${MOST_LISTED}; filter to see others.`);

export const tally = (word, found, label = word) =>
  el("div", { class: "card count" }, el("b", { class: found ? tone(word) : "faint" }, found), label);

/** Leaves out what is empty. */
export const facts = (pairs) =>
  el("dl", {}, pairs.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

export const count = (text) => (text == null ? "" : Number(text).toLocaleString("en"));

function scaled(text, units) {
  if (text == null) return "";
  const [size, unit] = units.findLast(([least]) => Number(text) >= least) ?? units[0];
  return `${Number((text / size).toFixed(1))} ${unit}`;
}

export const seconds = (text) => scaled(text, [[1, "s"], [60, "min"], [3600, "h"], [86400, "d"]]);

export const bytes = (text) => scaled(text, [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"], [1e12, "TB"]]);

export const moment = (ms) => `${new Date(Number(ms)).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** In seconds, from a time as listings spell it to one in ms. */
export const since = (text, nowMs) => Math.max(0, Math.round((nowMs - Date.parse(`${text.replace(" ", "T")}Z`)) / 1000));

export const tableKey = (row) => ({ catalog: row.TABLE_CATALOG, database: row.TABLE_SCHEMA, table: row.TABLE_NAME });

export const tableName = (key) => `${key.catalog}.${key.database}.${key.table}`;
