import { rights } from "./api.js";
import { count } from "./format.js";

// Every text enters the page as a text node, never as markup.
const fill = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(3).filter((child) => child != null && child !== false));
  return node;
};

export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const TONES = {
  good: ["ok", "fresh", "done", "alive"],
  wait: ["behind", "fragmented", "old versions", "unindexed", "waiting", "running", "draining", "slow"],
  faint: ["cancelled", "nothing to do", "released", "left alone", "standing back"],
};

const tone = (word) => Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "bad";

const spoken = (status) => status.replace("_", " ");

export const badge = (status) => el("span", { class: `badge ${tone(spoken(status))}` }, spoken(status));

/** Leaves out the parameters that are empty. */
export const href = (page, parameters) => `#${page}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;

export const link = (page, parameters, text) => el("a", { href: href(page, parameters) }, text);

/** Links that each set one parameter of a page. */
export const choices = (page, parameters, name, labels) =>
  el(
    "p",
    { class: "choices" },
    Object.entries(labels).map(([value, label]) =>
      el("a", { href: href(page, { ...parameters, [name]: value }), "aria-current": String(value === parameters[name]) }, label),
    ),
  );

export const card = (title, ...children) => el("section", { class: "card" }, title && el("h2", {}, title), ...children);

export const nothing = (text) => el("p", { class: "faint" }, text);

export const note = (text) => text && el("small", {}, text);

export const code = (text) => el("code", {}, text);

/** However many there are, they take one line until the user opens them. */
export function warnings(answer) {
  const messages = answer.warnings.map((row) => el("p", {}, row.Message));
  if (messages.length < 2) return messages.length > 0 && el("div", { class: "warning" }, messages);
  return el("details", { class: "warning" }, el("summary", {}, `${messages.length} warnings`), messages);
}

/** A column that is sorted already turns round. Numbers start with the largest, and the status returns to the page's own order. */
function sorter({ title, kind, sort }, [page, parameters]) {
  const isSorted = (parameters.sort ?? "STATUS") === sort;
  const ascending = isSorted ? !parameters.ascending : kind !== "number";
  const next = sort === "STATUS" ? { sort: "", ascending: "" } : { sort, ascending: ascending && "yes" };
  return el("a", { href: href(page, { ...parameters, ...next }), "data-sorted": isSorted && (parameters.ascending ? "up" : "down") }, title);
}

/**
 * Each column is [heading, cell of a row, class, the listing's column to sort by]; one that is empty in all rows is left out.
 * The address is [page, parameters], and makes the headings links. On a phone a row is a block, in which each cell shows its heading.
 */
export function table(rows, columns, whenEmpty, address) {
  if (rows.length === 0) return nothing(whenEmpty);
  const shown = columns
    .map(([title, cell, kind, sort]) => ({
      title,
      kind,
      sort,
      cells: rows.map((row) => el("td", { class: kind, "data-label": title }, [cell(row)].flat().filter(Boolean))),
    }))
    .filter(({ cells }) => cells.some((cell) => cell.hasChildNodes()));
  const heading = (column) => el("th", { class: column.kind }, address && column.sort ? sorter(column, address) : column.title);
  return el(
    "table",
    {},
    el("thead", {}, el("tr", {}, shown.map(heading))),
    el("tbody", {}, rows.map((row, at) => el("tr", {}, shown.map(({ cells }) => cells[at])))),
  );
}

/** Says why a list is empty: the filter, the grants, or else what is given. */
export function whyEmpty(filter, otherwise) {
  if (rights().SHOW.length === 0) return "You have no grants yet. Ask an administrator for one.";
  return filter ? `Nothing matches "${filter}".` : otherwise;
}

export const cutShort = ({ rows, total }) => total > rows.length && nothing(`These are the first ${count(rows.length)} of ${count(total)}.`);

/** How many rows have each status: always those given, and any other that occurs. Each is a link to its rows. */
export function tallies(page, { statuses }, worst, best) {
  const others = Object.keys(statuses).filter((status) => ![worst, best].includes(status));
  const tally = (status) =>
    el(
      "a",
      { class: "card count", href: href(page, { filter: spoken(status) }) },
      el("b", { class: statuses[status] ? tone(spoken(status)) : "faint" }, count(statuses[status] ?? 0)),
      spoken(status),
    );
  return el("div", { class: "row" }, [worst, ...others, best].map(tally));
}

/** Leaves out what is empty. */
export const facts = (pairs) =>
  el("dl", {}, pairs.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

export const field = (label, attributes, hint) => el("label", {}, label, el("input", { autocomplete: "off", ...attributes }), note(hint));

/** Each option is [value, label]. */
export const menu = (label, name, options, chosen) =>
  el("label", {}, label, el("select", { name }, options.map(([value, text]) => el("option", { value, selected: value === chosen }, text))));
