// What a client learns from a table's description. Takes the warehouse, a prefix for the names of the tables that it makes
// there, and the options of connect() as JSON. Prints each answer on a line of its own.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const require = createRequire(resolve("package.json"));
const lancedb = require("@lancedb/lancedb");
const arrow = require("apache-arrow");
const { EmbeddingFunction, LanceSchema, getRegistry } = lancedb.embedding;

const [folder, name, options] = process.argv.slice(2);
const say = (what, answer) => console.log(`${what}: ${JSON.stringify(answer)}`);

/** Knows that greetings are close to hello, which no text search does. */
class Meaning extends EmbeddingFunction {
  toJSON = () => ({});
  ndims = () => 2;
  embeddingDataType = () => new arrow.Float32();
  async computeSourceEmbeddings(texts) {
    return texts.map((text) => (/hello|greetings/.test(text) ? [1, 0] : [0, 1]));
  }
}
getRegistry().register("meaning")(Meaning);

const local = await lancedb.connect(folder, { storageOptions: { newTableDataStorageVersion: "2.2" } });
const meaning = await getRegistry().get("meaning").create();
await local.createTable(`${name}_embedded`, [{ text: "goodbye" }, { text: "hello" }], {
  schema: LanceSchema({ text: meaning.sourceField(new arrow.Utf8()), vector: meaning.vectorField() }),
});

const field = (label, type, metadata = {}) => new arrow.Field(label, type, true, new Map(Object.entries(metadata)));
const pair = new arrow.Struct([new arrow.Field("key", new arrow.Utf8(), false), field("value", new arrow.Int32())]);
const map = new arrow.Map_(new arrow.Field("entries", pair, false));
const columns = [
  [field("id", new arrow.Int32(), { unit: "pièce" }), [1]],
  [field("m", map), [new Map([["a", 1]])]],
  [field("s", new arrow.Struct([field("x", new arrow.Int32(), { note: "inner" }), field("m", map)])), [{ x: 1, m: new Map([["b", 2]]) }]],
];
const fields = columns.map(([one]) => one);
const children = columns.map(([{ type }, values]) => arrow.vectorFromArray(values, type).data[0]);
const data = arrow.makeData({ type: new arrow.Struct(fields), length: 1, children });
await local.createTable(`${name}_mapped`, new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data)));

async function ask(what, question) {
  say(what, await question().catch((error) => error.message));
}

const remote = await lancedb.connect("db://lance", JSON.parse(options));
const embedded = await remote.openTable(`${name}_embedded`);
await ask("nearest", async () => (await embedded.search("greetings").limit(1).toArray()).map(({ text }) => text));

const mapped = await remote.openTable(`${name}_mapped`);
await ask("fields", async () => {
  const [id, m, s] = (await mapped.schema()).fields;
  return [[...id.metadata], `${m.type}`, [...s.type.children[0].metadata]];
});
await ask("indexes", async () => {
  await mapped.createIndex("id");
  return (await mapped.listIndices()).map((index) => index.name);
});
await ask("rows", () => mapped.query().toArray());
