// Writes one table through LanceDB, in a folder or through a server, and prints what came of it as JSON.
// Its argument is {address, options, table, task, clients, seconds, rows, source} in JSON.
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";

const require = createRequire(resolve("package.json"));
const lancedb = require("@lancedb/lancedb");
const arrow = require("apache-arrow");
const { address, options, table: name, task, clients, seconds, rows, source } = JSON.parse(process.argv[2]);

const DIMENSION = 384;
const item = new arrow.Field("item", new arrow.Float32(), true);
const schema = new arrow.Schema([
  new arrow.Field("id", new arrow.Int64(), true),
  new arrow.Field("text", new arrow.Utf8(), true),
  new arrow.Field("vector", new arrow.FixedSizeList(DIMENSION, item), true),
]);

// Made from buffers, since Arrow's builders would take longer than the write.
function batch(first, count) {
  const ids = Array.from({ length: count }, (_, i) => first + i);
  const floats = arrow.makeData({ type: item.type, data: new Float32Array(count * DIMENSION).map(() => Math.random() - 0.5) });
  const children = [
    arrow.makeData({ type: new arrow.Int64(), data: BigInt64Array.from(ids, BigInt) }),
    arrow.vectorFromArray(ids.map((id) => `row${id} of word${id % 500} and word${id % 7}`), new arrow.Utf8()).data[0],
    arrow.makeData({ type: schema.fields[2].type, length: count, child: floats }),
  ];
  return new arrow.Table(new arrow.RecordBatch(schema, arrow.makeData({ type: new arrow.Struct(schema.fields), length: count, children })));
}

const connect = () => lancedb.connect(address, options);

// Each client has a connection and a handle of its own. An upsert's key is one of few, half of which are new at the start.
async function load() {
  const handles = await Promise.all(Array.from({ length: clients }, async () => (await connect()).openTable(name)));
  let next = rows + 1000 + (await handles[0].countRows());
  const append = (table) => table.add(batch(next++, 1));
  const upsert = (table) =>
    table.mergeInsert("id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(batch(rows - 500 + Math.floor(Math.random() * 1000), 1));
  const ended = [];
  const errors = [];
  const begun = performance.now();
  await Promise.all(
    handles.map(async (table, client) => {
      const write = task === "append" || (task === "mixed" && client % 2 === 0) ? append : upsert;
      for (let start; (start = performance.now()) < begun + 1000 * seconds; ) {
        await write(table).then(() => ended.push([start, performance.now()]), (error) => errors.push(error.message));
      }
    }),
  );
  // Only the agreed time counts, or one stalled write at its end would lower the rate.
  const perSecond = ended.filter(([, end]) => end <= begun + 1000 * seconds).length / seconds;
  const millis = ended.map(([start, end]) => end - start).sort((a, b) => a - b);
  const ids = (await (await (await connect()).openTable(name)).query().select(["id"]).toArrow()).getChild("id").toArray();
  return { perSecond, median: millis[millis.length >> 1], longest: millis.at(-1), failed: errors.length, doubled: ids.length - new Set(ids).size, error: errors[0] };
}

async function create() {
  const data = source ? await (await (await lancedb.connect(dirname(source))).openTable(basename(source, ".lance"))).toArrow() : batch(0, rows);
  const database = await connect();
  const start = performance.now();
  await database.createTable(name, data);
  return { median: performance.now() - start };
}

console.log(JSON.stringify(await (task === "create" ? create() : load())));
