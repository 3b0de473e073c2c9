import { call, rights } from "./api.js";
import { count, seconds, tableKey, tableName } from "./format.js";
import { badge, card, choices, code, cutShort, el, link, note, table } from "./view.js";

const SHOWN = { slow: "Slow", failed: "Failed", recent: "Recent", load: "Load by user and table" };
const NONE = { slow: "No statement has been slow.", failed: "No statement has failed." };

const duration = (ms) => (Number(ms) < 1000 ? `${Number(Number(ms).toPrecision(3))} ms` : seconds(ms / 1000));
const tableLink = (row) => row.TABLE_NAME && link("table", tableKey(row), tableName(tableKey(row)));
const state = (row) => (row.STATE === "FINISHED" ? (row.IS_SLOW === "1" ? "slow" : "done") : row.STATE.toLowerCase());

const STATEMENTS = [
  ["Statement", (row) => [code(row.STATEMENT), note(tableLink(row))], "wide"],
  ["State", (row) => [badge(state(row)), note(row.ERROR_CODE !== "0" && `error ${row.ERROR_CODE}`)]],
  ["Duration", (row) => duration(row.DURATION_MS), "number", "DURATION_MS"],
  ["Rows", (row) => count(row.ROWS_RETURNED), "number", "ROWS_RETURNED"],
  ["User", (row) => row.USER, null, "USER"],
  ["Started", (row) => `${row.START_TIME.slice(0, 19)} UTC`, "number", "TIME_MS"],
];

const LOAD = [
  ["User", (row) => row.USER, null, "USER"],
  ["Table", tableLink, null, "TABLE_NAME"],
  ["Statements", (row) => count(row.STATEMENTS), "number", "STATEMENTS"],
  ["Total time", (row) => duration(row.TOTAL_MS), "number", "TOTAL_MS"],
  ["Longest", (row) => duration(row.LONGEST_MS), "number", "LONGEST_MS"],
];

export async function queries(given) {
  const parameters = { ...given, show: Object.hasOwn(SHOWN, given.show) ? given.show : "slow" };
  const { show, filter } = parameters;
  const answer = await call("queries", parameters);
  const empty = filter ? `Nothing matches "${filter}".` : (NONE[show] ?? "No statement has run.");
  const whose = rights().admin ? "The statements" : "Your statements";
  return [
    el("h1", {}, "Queries"),
    choices("queries", { filter, show }, "show", SHOWN),
    card(null, table(answer.rows, show === "load" ? LOAD : STATEMENTS, empty, ["queries", parameters]), cutShort(answer)),
    note(`${whose} that this frontend still remembers, without their values. The console's own are listed only under Slow and Failed.`),
  ];
}
