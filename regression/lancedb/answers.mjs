// For scripts that ask the same of a folder and of Squire. They take the warehouse, the name of the table that they make
// there, and the options of connect() as JSON.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const require = createRequire(resolve("package.json"));
export const lancedb = require("@lancedb/lancedb");
export const arrow = require("apache-arrow");

const [folder, name, options] = process.argv.slice(2);
const exactly = (_, part) => (typeof part === "number" || typeof part === "bigint" ? `${part}` : part);

/** Takes [name, type, values, metadata] for each column. */
export function tableOf(columns) {
  const fields = columns.map(([column, type, , metadata]) => new arrow.Field(column, type, true, metadata));
  const children = columns.map(([, type, values]) => arrow.vectorFromArray(values, type).data[0]);
  const data = arrow.makeData({ type: new arrow.Struct(fields), length: columns[0][2].length, children });
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data));
}

/** Writes the table and lets `prepare` change it. Returns a function that prints [question, folder's answer, Squire's answer]. */
export async function compare(rows, prepare, storageOptions = {}) {
  const local = await (await lancedb.connect(folder, { storageOptions })).createTable(name, rows);
  await prepare?.(local);
  const remote = await (await lancedb.connect("db://lance", JSON.parse(options))).openTable(name);
  return async (question, ask) => {
    const answer = (table) => ask(table).then((value) => JSON.stringify(value, exactly), (error) => `refused: ${error.message}`);
    console.log(JSON.stringify([question, await answer(local), await answer(remote)]));
  };
}
