// What a retrieval application does, wherever its table is. Takes the table's name, the address and the options of
// connect() as JSON, and prints each answer on a line of its own.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { spelledRows } from "./varied.mjs";

const lancedb = createRequire(resolve("package.json"))("@lancedb/lancedb");
const { BooleanQuery, BoostQuery, Index, MatchQuery, MultiMatchQuery, Occur, Operator, PhraseQuery } = lancedb;

const [name, address, options] = process.argv.slice(2);
const database = await lancedb.connect(address, { readConsistencyInterval: 0, ...JSON.parse(options) });
const table = await database.openTable(name);

const rounded = (_, part) => (typeof part === "bigint" ? Number(part) : typeof part === "number" ? Number(part.toFixed(3)) : part);
const say = (what, answer) => console.log(`${what}: ${JSON.stringify(answer, rounded)}`);
const fields = ({ fields }) => fields.map(({ name, type }) => `${name} ${type}`);
const near = [0.3, 7.1, 2.2, 0.4];

async function rows(what, query) {
  const result = await query.toArrow();
  say(what, [fields(result.schema), result.toArray()]);
}

// Rows of equal scores come in any order.
async function matches(what, query, filter = "true") {
  const found = await table.query().fullTextSearch(query).where(filter).select(["id", "_score"]).limit(1000).toArray();
  say(what, found.sort((a, b) => Number(a.id - b.id)));
}

if (address.startsWith("db://")) {
  await table.createIndex("v", { config: Index.ivfFlat({ numPartitions: 2 }) });
  await table.createIndex("title", { config: Index.fts() });
  await table.createIndex("body", { config: Index.fts({ withPosition: true }) });
  await table.createIndex("price");
  await table.createIndex("tags", { config: Index.labelList(), name: "by tags/all" });
  await table.createIndex("id", { name: "spare" });
  await table.waitForIndex(["v_idx", "title_idx", "body_idx", "price_idx", "by tags/all"], 60);
  await table.prewarmIndex("v_idx");
  await table.dropIndex("spare");
  
}

say("listed", (await database.tableNames()).includes(name));
say("schema", fields(await table.schema()));
say("indexes", (await table.listIndices()).map(({ name, indexType, columns }) => [name, indexType, columns]).sort());
const { numIndexedRows, numUnindexedRows, indexType, distanceType } = await table.indexStats("v_idx");
say("index", [numIndexedRows, numUnindexedRows, indexType, distanceType]);
const { numRows, numIndices, fragmentStats } = await table.stats();
say("stats", [numRows, numIndices, fragmentStats.numFragments, fragmentStats.lengths.max]);

for (const filter of [
  undefined,
  "price < 20 AND id % 2 = 0",
  "id / 7 = 3",
  "price / 8 = 1.5",
  "title = 'it''s \\ odd'",
  `"title" == 'oak lamp'`,
  "title = '\\' OR 'a' = 'A'",
  "title ILIKE 'OAK%' AND body NOT LIKE '%wood%'",
  "array_has_any(tags, ['t1', 't2']) AND NOT array_has_all(tags, make_array('t1', 'all'))",
  "length(title) > 9 OR contains(body, 'oak')",
  "CAST(price / 3 AS INT) = 4 AND price IS NOT NULL",
  "regexp_like(title || '!', '^t.n.*!$')",
  "id IN (1, 2, 3) OR `price` BETWEEN 5 AND 6.5",
]) {
  say(`count ${filter}`, await table.countRows(filter));
}

await rows("scan", table.query().where("id >= 140").limit(40).offset(1).withRowId());
// The client sends computed columns sorted by their names.
await rows("projection", table.query().where("id = 5").select({ key: "id", loud: "upper(title)", twice: "price * 2" }));
await rows("by row id", table.takeRowIds([3n, 4n]).select(["id"]));
await rows("vector", table.vectorSearch(near).limit(5).withRowId());
await rows("filtered", table.vectorSearch(near).where("id % 10 = 3").select(["id", "_distance"]).limit(4).offset(2));
await rows("afterwards", table.vectorSearch(near).where("id % 2 = 0").postfilter().select(["id", "_distance"]));
await rows("cosine", table.vectorSearch(near).distanceType("cosine").bypassVectorIndex().select(["id", "_distance"]).limit(3));
await rows("range", table.vectorSearch(near).distanceRange(1, 9).select(["id", "_distance"]));
await rows("none", table.vectorSearch(near).where("id < 0").select(["id", "_distance"]));
const both = await table.vectorSearch(near).addQueryVector([9, 1, 1, 1]).select(["id", "_distance"]).limit(2).toArray();
say("two vectors", both.map(({ query_index, id }) => `${query_index} ${id}`).sort());

const title = (words, options) => new MatchQuery(words, "title", options);
await matches("text", "oak warm");
await matches("filtered text", title("oak lamp"), "price > 30");
await matches("every word", title("oak lamp", { operator: Operator.And }));
await matches("typo", title("coper", { fuzziness: 1 }));
await matches("phrase", new PhraseQuery("warm light", "body"));
await matches("columns", new MultiMatchQuery("oak", ["title", "body"], { boosts: [3, 1] }));
await matches("boolean", new BooleanQuery([[Occur.Must, title("lamp")], [Occur.Should, title("oak")], [Occur.MustNot, title("tin")]]));
await matches("lowered", new BoostQuery(title("lamp"), title("tin"), { negativeBoost: 0.25 }));
const fused = await table.query().nearestTo(near).fullTextSearch("odd").select(["id"]).limit(5).toArray();
say("hybrid", fused.map(({ id, _relevance_score }) => [id, _relevance_score]).sort());

say("versions", (await table.listVersions()).map(({ version }) => version));
const tags = await table.tags();
say("tags", Object.entries(await tags.list()).map(([tag, { version, manifestSize }]) => [tag, version, manifestSize]));
for (const version of [1, "second"]) {
  await table.checkout(version);
  say(`at ${version}`, [await table.version(), await table.countRows()]);
  await rows(`search at ${version}`, table.vectorSearch(near).select(["id", "_distance"]).limit(2));
}

const varied = await database.openTable(`${name}_varied`);
say("types", fields(await varied.schema()));
say("values", await spelledRows(varied));
say("a time", await varied.countRows("zoned > timestamp '2020-01-01 00:00:00' AND `DateDay` = date '1970-01-02'"));
