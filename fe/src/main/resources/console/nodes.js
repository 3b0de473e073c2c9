import { call } from "./api.js";
import { seconds, since } from "./format.js";
import { badge, card, el, note, nothing, table } from "./view.js";

function state(row) {
  if (row.Alive !== "true") return badge("down");
  return badge(row.Draining === "true" || row.SystemDecommissioned === "true" ? "draining" : "alive");
}

/** Without a leader the frontends can still be listed, so one list's failure must not hide the other. */
async function list(title, route, columns) {
  try {
    const answer = await call(route);
    // A restart can be over between two looks, but the time of the start tells.
    const started = (row) => row.LastStartTime && [`${seconds(since(row.LastStartTime, answer.now))} ago`, note(`${row.LastStartTime} UTC`)];
    const all = [["State", state], ...columns, ["Started", started], ["Version", (row) => row.Version], ["Problem", (row) => row.ErrMsg]];
    return card(title, table(answer.rows, all, "None."));
  } catch (error) {
    if (!error.status || [401, 403].includes(error.status)) throw error;
    return card(title, nothing(error.message));
  }
}

export async function nodes() {
  return [
    el("h1", {}, "Nodes"),
    await Promise.all([
      list("Frontends", "frontends", [
        ["Address", (row) => `${row.Host}:${row.EditLogPort}`],
        ["Role", (row) => row.Role],
        ["SQL port", (row) => row.QueryPort !== "0" && row.QueryPort],
      ]),
      list("Backends", "backends", [
        ["Address", (row) => row.BackendId],
        ["Tasks", (row) => row.RunningTasks],
        ["Heartbeat", (row) => row.LastHeartbeat && `${row.LastHeartbeat} UTC`],
      ]),
    ]),
  ];
}
