import { call, may, mayChange } from "./api.js";
import { editPolicy, vacuum } from "./deletions.js";
import { ask } from "./dialog.js";
import { scopeName, tableKey } from "./format.js";
import { el, field, menu } from "./view.js";

const TYPES = ["ANN", "INVERTED", "BTREE", "BITMAP", "LABEL_LIST", "NGRAM", "ZONEMAP", "BLOOM_FILTER"];
// A job can be stopped even while changes are turned off.
const ON_JOBS = ["cancel", "release"];

/** The label and the dialog of an action that only has to be confirmed. */
const confirmed = (route, label, subject, text, fields = () => null) => [
  label,
  (request) =>
    ask({
      title: `${label} ${request[subject]}?`,
      label,
      dangerous: !["optimize", "build"].includes(route),
      content: [el("p", {}, text), fields()],
      submit: (values) => call(route, { ...request, ...values }),
    }),
];

const indexFields = () => [
  menu("Type", "using", [["", "The usual one for the column"], ...TYPES.map((type) => [type, type])]),
  menu("Distance, for the type ANN", "metric", [["", "The default, l2"], ["cosine", "cosine"], ["dot", "dot"]]),
];

const definition = ({ using, metric }) => ({ using: using || (metric && "ANN"), properties: metric ? { metric } : {} });

const createIndex = (request) =>
  ask({
    title: `Create an index on ${request.column.join(".")}?`,
    label: "Create index",
    content: [el("p", {}, "It is built in the background. Readers and writers go on."), indexFields()],
    submit: (values) => call("createIndex", { ...request, ...definition(values) }),
  });

const createRule = ({ scopes }) =>
  ask({
    title: "New index rule",
    label: "Save rule",
    content: [
      el("p", {}, "Every present and future table that has this column gets an index on it."),
      menu("For every table of", "scope", scopes.map((scope, at) => [String(at), scopeName(scope)])),
      field("Column", { name: "column", required: true }),
      indexFields(),
    ],
    submit: (values) => call("createRule", { ...scopes[values.scope], column: values.column.trim().split("."), ...definition(values) }),
  });

const ACTIONS = {
  optimize: confirmed("optimize", "Optimize", "table", "This merges small fragments and brings every index up to date. It deletes no version. Readers and writers go on."),
  build: confirmed("build", "Build", "index", "This indexes the rows that the index lacks, or builds it anew if it is lost or broken."),
  forget: confirmed("forget", "Forget", "index", "The index no longer exists. This deletes Squire's record of its definition and its max_lag, so it will not be built again."),
  dropRule: confirmed("dropRule", "Drop rule", "index", "New tables will no longer get this index. The indexes that the rule has built stay."),
  cancel: confirmed("cancel", "Cancel job", "job", "The job stops, and nothing is committed."),
  release: confirmed(
    "release",
    "Force release job",
    "job",
    "This frees the name while the outcome is unknown. The job's commit may have landed, or may still land.",
    () => field("Reason, for the audit log", { name: "comment", required: true }),
  ),
  vacuum: ["Vacuum", vacuum],
  setPolicy: ["Set policy", ({ stated, ...scope }) => editPolicy([scope], stated)],
  newPolicy: ["New policy", ({ scopes }) => editPolicy(scopes, { COMPACT: "true", MAX_LAG: "60s" })],
  createIndex: ["Create index", createIndex],
  createRule: ["New index rule", createRule],
};

export const button = (name, request) => el("button", { "data-action": JSON.stringify([name, request]) }, ACTIONS[name][0]);

/** A button, if the user may change the scope that the request names. */
export const action = (name, request) => (ON_JOBS.includes(name) ? may("ALTER", request) : mayChange(request)) && button(name, request);

/** The button for the ADVICE of a table or an index, in which the server has quoted every name. */
export function remedy(row) {
  const key = tableKey(row);
  const names = [...row.ADVICE.matchAll(/`((?:[^`]|``)*)`/g)].map(([, name]) => name.replaceAll("``", "`"));
  const found = {
    OPTIMIZE: ["optimize", key],
    VACUUM: ["vacuum", key],
    BUILD: ["build", { ...key, index: names[0] }],
    DROP: ["forget", { ...key, index: names[0] }],
    CREATE: ["createIndex", { ...key, column: names.slice(3) }],
  }[row.ADVICE.split(" ")[0]];
  return found && action(...found);
}

/** Does what a button says, and goes to the job if that starts one. */
export async function perform(pressed) {
  const [name, request] = JSON.parse(pressed.dataset.action);
  const started = (await ACTIONS[name][1](request))?.rows[0]?.JobId;
  if (started) location.hash = `#job?job=${started}`;
}
