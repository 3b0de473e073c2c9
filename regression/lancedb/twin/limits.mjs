// Writes awkward values and tables through Squire, and prints a line of JSON for each case: its name, and "written" if LanceDB
// reads the same values back, "refused" with the reason if nothing has changed, or else what is wrong.
// Its arguments are Squire's warehouse, the options of a remote connection, "values" or "tables", and the file formats.
import { readdir } from "node:fs/promises";
import { variedRows, spelledRows } from "../varied.mjs";
import { AWKWARD } from "./awkward.mjs";
import { cellsOf, storedCells } from "./cells.mjs";
import { tableOf } from "./columns.mjs";
import { difference } from "./judge.mjs";
import { arrow, lancedb } from "./lancedb.mjs";
import { leaf } from "./model.mjs";
import { served } from "./served.mjs";

const [warehouse, connection, subject, ...formats] = process.argv.slice(2);
const squire = await lancedb.connect("db://lance", JSON.parse(connection));
const direct = (format) => lancedb.connect(warehouse, { storageOptions: { newTableDataStorageVersion: format } });
let tables = 0;
const newName = () => `${subject}_${process.pid}_${tables++}`;

async function files(name) {
  const entries = await readdir(`${warehouse}/${name}.lance`, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => entry.name);
}

/** Undefined if the write succeeds. */
async function refusal(name, write) {
  const before = await files(name);
  try {
    await write();
    return undefined;
  } catch (error) {
    const changed = difference(await files(name), before);
    const reason = /400 Bad Request: {"error":"(?:Nothing was written to )?lance\S+ ([^"]+)/.exec(error.message)?.[1];
    return reason && changed.length === 0 ? `refused: ${reason}` : `failed: ${error.message} ${changed}`;
  }
}

const verdict = (wrong) => (wrong.length === 0 ? "written" : `wrong: ${wrong[0].slice(0, 300)}`);

/** The rows are sent in slices with an empty one between, and then written again by an update. */
async function values(format, data) {
  const [name, db] = [newName(), await direct(format)];
  await db.createEmptyTable(name, data.schema);
  const table = served(await squire.openTable(name));
  // Arrow for JavaScript cannot slice large texts or booleans.
  const whole = data.numRows < 2 || /Large|Bool/.test(data.schema.fields[1].type);
  const sliced = whole ? data : new arrow.Table([data.slice(0, 1), data.slice(1, 1), data.slice(1)].flatMap(({ batches }) => batches));
  const refused = (await refusal(name, () => table.add(sliced))) ?? (await refusal(name, () => table.update({ valuesSql: { id: "id" } })));
  return refused ?? verdict(difference(await storedCells(await db.openTable(name)).catch(String), cellsOf(data)));
}

const json = (name) => leaf(name, "text", { metadata: [["ARROW:extension:name", "arrow.json"]] });
const twelve = (column, value) => (first) => tableOf(arrow, [leaf("id", "int32"), column], Array.from({ length: 12 }, (_, row) => ({ id: first + row, c: value(row) })));
const varied = (kind, format) => (first) => variedRows(arrow, { kind, format, first });

/** LanceDB makes two tables with rows. Every kind of write then either gives the same on both, or is refused. */
async function table(format, rows) {
  const [name, twinName, db] = [newName(), newName(), await direct(format)];
  const [ours, twin] = [await db.createTable(name, rows(0)), await db.createTable(twinName, rows(0))];
  const remote = await squire.openTable(name);
  const writes = [
    (side) => side.mergeInsert("id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(rows(6)),
    (side) => side.update({ where: "id % 2 = 0", valuesSql: { id: "id + 100" } }),
    (side) => side.delete("id = 3"),
    (side) => side.addColumns([{ name: "more", valueSql: "id" }]),
    (side) => side.dropColumns(["more"]),
  ];
  const refusals = new Set();
  for (const write of writes) refusals.add((await refusal(name, () => write(remote))) ?? void (await write(twin)));
  await ours.checkoutLatest();
  const wrong = difference(await spelledRows(ours), await spelledRows(twin));
  return refusals.size > 1 ? `uneven: ${[...refusals]}` : wrong.length > 0 ? verdict(wrong) : ([...refusals][0] ?? "written");
}

const say = (name, format, outcome) => console.log(JSON.stringify({ name: `${name} in ${format}`, outcome }));
if (subject === "values") {
  for (const [name, make] of AWKWARD) {
    const data = make();
    for (const format of formats) say(name, format, await values(format, data));
  }
} else {
  for (const format of formats) {
    // From format 2.2 on, LanceDB has no blobs of this kind.
    for (const kind of ["plain", "nothing", "labels", ...(format < "2.2" ? ["blob"] : [])]) say(kind, format, await table(format, varied(kind, format)));
    say("JSON", format, await table(format, twelve(json("c"), (row) => [`{"b": [${row}, 1.5], "a": null}`, null, '"é"'][row % 3])));
    say("nested JSON", format, await table(format, twelve(leaf("c", "struct", { members: [json("a")] }), (row) => ({ a: `[${row}]` }))));
  }
  for (const format of ["legacy", "2.3"]) say("numbers", format, await table(format, twelve(leaf("c", "int32"), (row) => row)));
}
