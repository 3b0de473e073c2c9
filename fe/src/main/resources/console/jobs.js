import { action } from "./actions.js";
import { call, callAbout } from "./api.js";
import { seconds, since, tableName } from "./format.js";
import { badge, card, choices, el, facts, link, note, table, whyEmpty } from "./view.js";

const PER_PAGE = 50;
const SHOWN = { notable: "Without routine work", active: "Under way", failed: "Failed", all: "All" };
const TASKS = {
  CREATE: "Create index",
  REPLACE: "Replace index",
  DROP: "Drop index",
  BUILD: "Build index",
  REFRESH: "Refresh",
  OPTIMIZE: "Optimize",
  VACUUM: "Vacuum",
};
const STEPS = {
  RESERVE: "Reserving of fragment ids sent to a backend",
  REWRITE: "Rewriting of fragments sent to a backend",
  TRAIN: "Training sent to a backend",
  STAGE: "Build of a segment sent to a backend",
  TUNE: "Measuring of recall sent to a backend",
  COMMIT: "Commit sent",
  COMMITTED: "Committed",
  NOT_COMMITTED: "Proven not committed",
  UNKNOWN: "Outcome unknown; the name is fenced",
  RELEASED: "Released by force",
  CLEANED_UP: "Staged files removed",
};

const keyOf = (row) => ({ catalog: row.CatalogName, database: row.DbName, table: row.TableName });
const tableLink = (row) => link("table", keyOf(row), tableName(keyOf(row)));
const task = (row) => `${TASKS[row.Operation] ?? row.Operation} ${row.IndexName}`.trim();
const isActive = (row) => row.State === "PENDING" || row.State === "RUNNING";

/** One word for the job's state, which the server's filter knows too, and what that means. */
function outcome(row) {
  if (row.State === "PENDING") return ["waiting", "It starts when a running job ends."];
  if (row.State === "RUNNING") return ["running", ""];
  if (row.State === "COMMITTED") return ["done", row.CommittedVersion ? `Committed as version ${row.CommittedVersion}.` : ""];
  if (row.State === "UNKNOWN") {
    return row.ForceReleased === "YES"
      ? ["released", `${row.ForceActor} freed the name, though its outcome is unknown.`]
      : ["unknown", `It may or may not be committed. ${row.Message}`];
  }
  if (row.ResultCode === "IF_CONDITION_NOOP") return ["nothing to do", ""];
  return [row.ResultCode === "CANCELLED" ? "cancelled" : "failed", `Nothing was committed. ${row.Message}`];
}

const progress = (row, now) =>
  row.State === "RUNNING" && [
    el("progress", { max: 100, value: parseInt(row.Progress) }),
    ` ${row.Progress} ${row.Phase}, ${seconds(since(row.CreateTime, now))} so far`,
  ];

export const jobList = (answer, whenEmpty) =>
  table(
    answer.rows.slice(0, PER_PAGE),
    [
      ["Job", (row) => link("job", { job: row.JobId }, row.JobId), "number"],
      ["Task", (row) => [task(row), note(tableLink(row))]],
      ["State", (row) => badge(outcome(row)[0])],
      ["Details", (row) => progress(row, answer.now) || outcome(row)[1]],
      ["Created", (row) => [`${row.CreateTime} UTC`, note(`by ${row.Creator}`)]],
    ],
    whenEmpty,
  );

/** With the three names of a table, only its jobs. */
export async function jobs({ page: text, ...given }) {
  const page = Math.max(0, parseInt(text) || 0);
  const parameters = { show: "notable", ...given };
  const answer = await (given.table ? callAbout : call)("jobs", { ...parameters, page });
  const hasOlder = answer.total > PER_PAGE;
  const turn = (to, label) => link("jobs", { ...parameters, page: to }, label);
  return [
    el("h1", {}, given.table ? `Jobs of ${tableName(given)}` : "Jobs"),
    choices("jobs", parameters, "show", SHOWN),
    card(null, jobList(answer, whyEmpty(given.filter, "No such jobs. Every index build, compaction and vacuum is one."))),
    el(
      "p",
      { class: "choices" },
      page > 0 && turn(page - 1, "Newer"),
      (page > 0 || hasOlder) && el("span", {}, `Page ${page + 1}`),
      hasOlder && turn(page + 1, "Older"),
    ),
  ];
}

export async function job(key) {
  const answer = await call("job", key);
  const [row] = answer.rows;
  const [word, meaning] = outcome(row);
  const moments = [["Created", 0]].concat(
    [...row.Timeline.matchAll(/(\w+) \+(\d+)ms/g)].map(([, step, ms]) => [STEPS[step] ?? step, Number(ms)]),
  );
  const shownAbove = ["JobId", "CatalogName", "DbName", "TableName", "IndexName", "Operation", "Phase", "Progress", "Timeline"];
  const button = (route) => action(route, { ...keyOf(row), job: row.JobId });
  return [
    el("h1", {}, `Job ${row.JobId} `, badge(word)),
    card(
      null,
      facts([
        ["Task", [`${task(row)} on `, tableLink(row), `, for ${row.Creator}`]],
        [isActive(row) ? "Progress" : "Outcome", progress(row, answer.now) || meaning],
        ["Work", word === "done" && row.Work],
        ["Reason given", row.ForceNote],
      ]),
    ),
    el("p", {}, isActive(row) && !row.Timeline.includes("COMMIT ") && button("cancel"), word === "unknown" && button("release")),
    card("Timeline", table(moments, [["After", ([, ms]) => `${(ms / 1000).toFixed(3)} s`, "number"], ["Step", ([step]) => step]])),
    el("details", { class: "card" }, el("summary", {}, "Evidence"), facts(Object.entries(row).filter(([name]) => !shownAbove.includes(name)))),
  ];
}
