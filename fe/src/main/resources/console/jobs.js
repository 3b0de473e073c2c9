import { call } from "./api.js";
import { badge, card, confirmed, el, facts, link, table } from "./view.js";

const STEPS = {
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

const tableOf = (row) => `${row.CatalogName}.${row.DbName}.${row.TableName}`;
const isActive = (row) => row.State === "PENDING" || row.State === "RUNNING";
const progress = (row) =>
  isActive(row) ? [el("progress", { max: 100, value: parseInt(row.Progress) }), ` ${row.Progress} ${row.Phase}`] : row.Phase;

export async function jobs() {
  const columns = [
    ["Job", (row) => link("job", { job: row.JobId }, row.JobId), "number"],
    ["Index", (row) => [row.IndexName, el("small", {}, tableOf(row))]],
    ["Operation", (row) => row.Operation],
    ["State", (row) => badge(row.State)],
    ["Progress", progress],
    ["Created (UTC)", (row) => row.CreateTime],
    ["Message", (row) => row.Message],
  ];
  return [el("h1", {}, "Jobs"), card(null, table((await call("jobs")).rows, columns, "No jobs that you may see."))];
}

/** `act` takes the request that a button starts, and shows how it ended. */
export async function job(key, act) {
  const [row] = (await call("job", key)).rows;
  const button = (label, route, question) => {
    const node = el("button", { class: "danger" }, label);
    node.addEventListener("click", async () => {
      const comment = await confirmed({ ...question, title: `${label} ${row.JobId}?`, action: label });
      if (comment !== null) act(call(route, { job: row.JobId, comment }));
    });
    return el("p", {}, node);
  };
  const moments = [["Created", 0]].concat(
    [...row.Timeline.matchAll(/(\w+) \+(\d+)ms/g)].map(([, step, ms]) => [STEPS[step] ?? step, Number(ms)]),
  );
  const shownAbove = ["JobId", "CatalogName", "DbName", "TableName", "IndexName", "Operation", "State", "Phase", "Progress", "Timeline"];
  return [
    el("h1", {}, `Job ${row.JobId} `, badge(row.State)),
    el("p", {}, `${row.Operation} of ${row.IndexName} on ${tableOf(row)} `, progress(row)),
    isActive(row) && button("Cancel job", "cancel", { text: "The build stops, and nothing is committed." }),
    row.State === "UNKNOWN" &&
      row.ForceReleased === "NO" &&
      button("Force release job", "release", {
        text: "This frees the index name while the outcome is unknown. The job's commit may have landed, or may still land.",
        needsReason: true,
      }),
    el(
      "div",
      { class: "row" },
      card("Timeline", table(moments, [["After", ([, ms]) => `${(ms / 1000).toFixed(3)} s`, "number"], ["Step", ([step]) => step]])),
      card("Evidence", facts(Object.entries(row).filter(([name]) => !shownAbove.includes(name)))),
    ),
  ];
}
