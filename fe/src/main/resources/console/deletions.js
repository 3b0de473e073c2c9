// The two dialogs that can delete versions. Each shows a dry run first.
import { call } from "./api.js";
import { ask } from "./dialog.js";
import { bytes, count, counted, scopeName, seconds } from "./format.js";
import { el, facts, field, menu, note, warnings } from "./view.js";

const HOUR = 3600;
const INHERITED = "As in the wider scope";

const force = () =>
  el(
    "label",
    { class: "check" },
    el("input", { type: "checkbox", name: "force" }),
    "Force a retention under one hour, although another program may still be reading those versions",
  );

function deletion(answer) {
  const [row] = answer.rows;
  const [oldest, newest] = [row.oldest_version, row.newest_version];
  const which = oldest === null ? "" : oldest === newest ? ` (version ${oldest})` : ` (from version ${oldest} to ${newest})`;
  const unexamined = row.tables - row.tables_examined;
  return [
    facts([
      ["Retention", seconds(row.retain_seconds)],
      ["Tables", row.tables !== "1" && count(row.tables)],
      ["Versions to go", `${count(row.old_versions)}${which}`],
      ["Space freed", bytes(row.bytes_removed)],
    ]),
    unexamined > 0 && el("p", { class: "wait" }, `These figures leave out ${counted(unexamined, "table")}, which may lose versions too.`),
    warnings(answer),
  ];
}

function hoursOf({ retain, force: forced }) {
  const [, number, unit] = retain.trim().match(/^(\d{1,6}) ?([hd])$/i) ?? [];
  if (retain.trim() && !unit) throw new Error("Give the retention in hours or days, such as 12h or 7d");
  if (Number(number) === 0 && !forced) throw new Error("A retention under one hour has to be forced");
  return unit && number * (unit.toLowerCase() === "d" ? 24 : 1);
}

export const vacuum = (key) =>
  ask({
    title: `Vacuum ${key.table}?`,
    label: "Vacuum",
    dangerous: true,
    content: [
      el("p", {}, "This deletes the versions that were replaced before the retention began, and the files that only they use. It cannot be undone."),
      field("Keep versions for", { name: "retain", placeholder: "12h or 7d" }, "If empty: the table's policy, or else 7 days."),
      force(),
    ],
    async preview(values) {
      const answer = await call("previewVacuum", { ...key, hours: hoursOf(values) });
      const [row] = answer.rows;
      if (row.old_versions === "0" && row.bytes_removed === "0") {
        return { content: [deletion(answer), el("p", {}, "There is nothing to delete. The latest version, and those with a tag or a branch, always stay.")] };
      }
      // The retention is rounded down to hours, so the newest version of the preview is what limits the vacuum.
      const hours = Math.floor(row.retain_seconds / HOUR);
      return { content: deletion(answer), request: { ...key, hours, force: hours === 0 ? "yes" : "", before: Number(row.newest_version) + 1 } };
    },
    submit: (request) => call("vacuum", request),
  });

/** The form takes one scope, with the policy that it states, or several of which the user chooses one. */
export function editPolicy(scopes, stated) {
  const [only] = scopes.length === 1 ? scopes : [];
  const blank = only && !only.database ? "Not set" : INHERITED;
  return ask({
    title: only ? `Policy of ${scopeName(only)}` : "New policy",
    label: "Save policy",
    content: [
      !only && menu("For every table of", "scope", scopes.map((scope, at) => [String(at), scopeName(scope)])),
      menu("Compact small fragments", "compact", [["", blank], ["true", "Yes"], ["false", "No"]], stated.COMPACT),
      field("Index new rows within", { name: "max_lag", value: stated.MAX_LAG, placeholder: blank }, "A time such as 60s or 5m, or off."),
      field("Delete old versions after", { name: "retain", value: stated.RETAIN, placeholder: blank }, "A time such as 12h or 7d, or off."),
      force(),
    ],
    async preview({ scope = 0, force: forced, ...typed }) {
      const properties = Object.fromEntries(Object.entries(typed).map(([name, value]) => [name, value.trim()]));
      const request = { ...scopes[scope], properties, force: forced };
      const answer = await call("previewPolicy", request);
      const content = answer.rows.length
        ? [deletion(answer), el("p", {}, "Later versions are deleted as they pass the retention. Deleting cannot be undone.")]
        : note("This change starts no deletion of versions.");
      return { content, request };
    },
    submit: (request) => call("setPolicy", request),
  });
}
