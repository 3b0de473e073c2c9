// Asks for rows by their numbers, for searches that name no column, and for the descriptions of indexes.
import { arrow, compare, lancedb, tableOf } from "./answers.mjs";

const floats = (size) => new arrow.FixedSizeList(size, new arrow.Field("item", new arrow.Float32(), true));
const vector = (id, size) => Array.from({ length: size }, (_, at) => (at === 0 ? id : (id * (at + 3)) % 7));

function rows(from, to) {
  const ids = Array.from({ length: to - from }, (_, row) => from + row);
  return tableOf([
    ["id", new arrow.Uint16(), ids],
    ["at", new arrow.TimestampMillisecond("Europe/Paris"), ids],
    ["text", new arrow.Utf8(), ids.map((id) => `the running word${id % 3}`)],
    ["two", floats(2), ids.map((id) => vector(id, 2))],
    ["image", new arrow.Struct([new arrow.Field("three", floats(3), true)]), ids.map((id) => ({ three: vector(id, 3) }))],
    ["four", floats(4), ids.map((id) => vector(id, 4))],
    ["rival", floats(4), ids.map((id) => vector(id, 4))],
    ["several", new arrow.List(new arrow.Field("item", floats(5), true)), ids.map((id) => [vector(id + 1, 5)])],
  ]);
}

const ask = await compare(
  rows(0, 200),
  async (table) => {
    await table.add(rows(200, 300));
    await table.add(rows(300, 400));
    await table.delete("id IN (0, 5, 6, 199, 300) OR id BETWEEN 390 AND 400");
    await table.update({ where: "id = 9", values: { text: "moved" } });
    await table.createIndex("id");
    await table.createIndex("two", { config: lancedb.Index.ivfFlat({ numPartitions: 16 }) });
    await table.createIndex("text", { config: lancedb.Index.fts({ stem: false, customStopWords: ["running"] }) });
  },
  { newTableEnableStableRowIds: process.argv[5] },
);

const all = async (query) => {
  const result = await query.toArrow();
  return [result.schema.fields.map(({ name, type }) => `${name} ${type}`), result.toArray()];
};
const numbers = ["id", "_rowoffset", "_rowaddr", "_rowid"];

await ask("offsets", (table) => all(table.takeOffsets([0, 3, 4, 194, 195, 295, 384])));
await ask("offsets with ids", (table) => all(table.takeOffsets([1, 384]).select(["id"]).withRowId()));
await ask("an offset beyond the end", (table) => all(table.takeOffsets([2, 9999]).select(["id"])));
await ask("row ids", (table) => all(table.takeRowIds([3n, 5n, 7n])));
await ask("numbers", (table) => all(table.query().select(numbers)));
await ask("a number alone", (table) => all(table.takeOffsets([7]).select(["_rowaddr"])));
await ask("numbers of some", (table) => all(table.query().where("id % 100 = 7").select(numbers.toReversed())));
await ask("numbers of hits", (table) => all(table.vectorSearch([7.2, 0]).select([...numbers, "_distance"]).limit(3)));
await ask("addresses", (table) => all(table.query().where("_rowaddr IN (7, 4294967297)").select(["id"])));
await ask("a count of addresses", (table) => table.countRows("_rowaddr >= 4294967296"));
await ask("apart a search among addresses", (table) => all(table.vectorSearch([0, 0]).where("_rowaddr >= 4294967296").bypassVectorIndex().select(["id", "_distance"]).limit(2)));
await ask("a page that the engine filters", (table) => all(table.query().where("id / 100 >= 1").offset(97).limit(5)));
await ask("an earlier version", async (table) => {
  await table.checkout(2);
  return all(table.takeOffsets([0, 250]).select(["id"])).finally(() => table.checkoutLatest());
});

const nearest = (table, query) => all(table.vectorSearch(query).select(["id", "_distance"]).limit(2));
for (const query of [[20.25, 1], [30.25, 1, 2]]) await ask(`dimension ${query.length}`, (table) => nearest(table, query));
await ask("a batch beside multi-vectors", async (table) => (await table.vectorSearch([20.25, 1]).addQueryVector([40.25, 5]).limit(1).toArray()).map(({ id }) => id).sort());
for (const size of [4, 6]) await ask(`apart dimension ${size}`, (table) => nearest(table, vector(1, size)));

const found = async (query) => (await query.select(["id", "_distance"]).limit(80).toArray()).length;
// Squire remembers the order of a search, so each round has a vector of its own.
for (const [state, near] of Object.entries({ cold: [100, 1], warm: [250, 1] })) {
  await ask(`apart a ${state} plan`, (table) => table.vectorSearch(near).nprobes(1).explainPlan());
  await ask(`one ${state} partition`, (table) => found(table.vectorSearch(near).nprobes(1)));
  await ask(`up to two ${state} partitions`, (table) => found(table.vectorSearch(near).minimumNprobes(1).maximumNprobes(2)));
  await ask(`any ${state} partitions`, (table) => found(table.vectorSearch(near).minimumNprobes(1).maximumNprobes(0)));
  await ask("a warm-up", (table) => table.prewarmIndex("two_idx").then(() => true));
}

const indexes = async (table) => (await table.listIndices()).sort((a, b) => a.name.localeCompare(b.name));
await ask("indexes", async (table) => (await indexes(table)).map(({ indexDetails, ...rest }) => rest));
await ask("details", async (table) => (await indexes(table)).map(({ indexDetails }) => indexDetails));
await ask("tokens", (table) => table.tokenize("Running the dogs", { column: "text" }));
await ask("apart analysis", (table) => table.vectorSearch([7, 0]).limit(3).analyzePlan());
