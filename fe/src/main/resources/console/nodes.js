import { call } from "./api.js";
import { badge, card, el, nothing, table } from "./view.js";

function state(row) {
  if (row.Alive !== "true") return badge("down");
  return badge(row.Draining === "true" || row.SystemDecommissioned === "true" ? "draining" : "alive");
}

/** Without a leader the frontends can still be listed, so one list's failure must not hide the other. */
async function list(title, route, columns) {
  const all = [["State", state], ...columns, ["Version", (row) => row.Version], ["Problem", (row) => row.ErrMsg]];
  try {
    return card(title, table((await call(route)).rows, all, "None."));
  } catch (error) {
    if (error.status === 401) throw error;
    return card(title, nothing(error.message));
  }
}

export async function nodes() {
  return [
    el("h1", {}, "Nodes"),
    await list("Frontends", "frontends", [
      ["Address", (row) => `${row.Host}:${row.EditLogPort}`],
      ["Role", (row) => row.Role],
      ["SQL port", (row) => row.QueryPort],
      ["Started (UTC)", (row) => row.LastStartTime],
    ]),
    await list("Backends", "backends", [
      ["Address", (row) => row.BackendId],
      ["Running tasks", (row) => row.RunningTasks],
      ["Last heartbeat (UTC)", (row) => row.LastHeartbeat],
    ]),
  ];
}
