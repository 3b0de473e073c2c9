// Builds IVF_PQ with LanceDB. Says "ready", waits for a line, builds, and says "done".
// Arguments: the dataset, the column, and LanceDB's IvfPqOptions as JSON.
import { basename, dirname } from "node:path";
import { createInterface } from "node:readline";
import { connect, Index } from "@lancedb/lancedb";

const [dataset, column, options] = process.argv.slice(2);
const table = await (await connect(dirname(dataset))).openTable(basename(dataset, ".lance"));
console.log("ready");
for await (const _ of createInterface({ input: process.stdin })) {
  await table.createIndex(column, { config: Index.ivfPq(JSON.parse(options)) });
  console.log("done");
}
