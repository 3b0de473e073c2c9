import { call } from "./api.js";
import { counted, tableName } from "./format.js";
import { card, el, field, link, menu, nothing, table, warnings } from "./view.js";

const MOST_COLUMNS = 6;
const MOST_CHARACTERS = 200;
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'" };

const isText = (column) => /^(array<)?text>?$/.test(column.Type);
const isVector = (column) => /^array<(float|double)>$/.test(column.Type);
const isShort = (column) => !/varbinary|unknown type|array<(float|double|array)/i.test(column.Type);

export const isSearchable = (column) => isText(column) || isVector(column);

function shortened(text) {
  const characters = [...text.slice(0, 2 * MOST_CHARACTERS + 2)];
  return characters.length > MOST_CHARACTERS ? `${characters.slice(0, MOST_CHARACTERS).join("")}…` : text;
}

/** An excerpt is escaped HTML whose only tag is mark. It is taken apart as text, so that nothing in it is ever parsed as markup. */
function marked(excerpt) {
  const unescaped = (html) => html.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
  return excerpt.split(/<\/?mark>/).map((piece, at) => (at % 2 === 1 ? el("mark", {}, unescaped(piece)) : unescaped(piece)));
}

async function hits(key, columns, column, { query, where }) {
  const shown = columns.filter((other) => other !== column && isShort(other)).slice(0, MOST_COLUMNS).map(({ Field }) => Field);
  const started = performance.now();
  const answer = await call("search", { ...key, column: column.Field, [isVector(column) ? "vector" : "query"]: query, where, shown });
  const rank = (title, name) => [title, (row) => row[name] && Number(row[name]).toPrecision(4), "number"];
  const cells = [
    rank("Score", "_score"),
    rank("Distance", "_distance"),
    [column.Field, (row) => row._excerpt && marked(row._excerpt), "wide"],
    ...shown.map((name) => [name, (row) => shortened(row[name] ?? "NULL")]),
  ];
  const title = `${counted(answer.rows.length, "hit")} in ${Math.round(performance.now() - started)} ms`;
  return [warnings(answer), card(title, table(answer.rows, cells, "No row matches."))];
}

/** A mistake in the query belongs beside the form. Any other failure is the page's. */
function mistake(error) {
  if (error.status !== 400) throw error;
  return el("p", { class: "warning", role: "alert" }, error.message);
}

export async function search(parameters) {
  const key = { catalog: parameters.catalog, database: parameters.database, table: parameters.table };
  const columns = (await call("columns", key)).rows;
  const searchable = columns.filter(isSearchable);
  const column = searchable.find(({ Field }) => Field === parameters.column) ?? searchable[0];
  const heading = el("h1", {}, "Search ", link("table", key, tableName(key)));
  if (!column) return [heading, nothing("This table has no column of text or vectors.")];
  return [
    heading,
    el(
      "form",
      { class: "card query" },
      menu("Column", "column", searchable.map(({ Field }) => [Field, Field]), column.Field),
      field("Query", { name: "query", value: parameters.query, required: true, placeholder: "Words, or a vector such as [0.1, 0.7]" }),
      field("Condition", { name: "where", value: parameters.where, placeholder: "Optional, as in WHERE" }),
      el("button", { class: "primary" }, "Search"),
    ),
    parameters.query && (await hits(key, columns, column, parameters).catch(mistake)),
  ];
}
