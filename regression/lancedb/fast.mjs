// Asks for searches that skip the rows which no index covers.
import { arrow, compare, lancedb, tableOf } from "./answers.mjs";

const pair = new arrow.FixedSizeList(2, new arrow.Field("item", new arrow.Float32(), true));

function rows(from, to) {
  const ids = Array.from({ length: to - from }, (_, row) => from + row);
  const texts = ids.map((id) => `${id % 50 === 0 ? "copper" : "tin"} word${id}`);
  const vectors = ids.map((id) => [id, 1]);
  return tableOf([
    ["id", new arrow.Int32(), ids],
    ["text", new arrow.Utf8(), texts],
    ["plain", new arrow.Utf8(), texts],
    ["v", pair, vectors],
    ["bare", pair, vectors],
  ]);
}

const ask = await compare(rows(0, 2000), async (table) => {
  await table.createIndex("v", { config: lancedb.Index.ivfFlat({ numPartitions: 4 }) });
  await table.createIndex("text", { config: lancedb.Index.fts() });
  await table.add(rows(2000, 2200));
  await table.delete("id = 1998");
});

const ids = async (query) => (await query.toArray()).map(({ id }) => id).sort((a, b) => a - b);
const near = (table, x, column = "v") => table.vectorSearch([x, 1]).column(column).limit(5);
const holding = (table, words, column = "text") => table.query().fullTextSearch(new lancedb.MatchQuery(words, column)).limit(100);

// Squire remembers the order of a search, so each round has a vector of its own.
for (const [state, x] of Object.entries({ cold: 2100.25, warm: 2110.25 })) {
  await ask(`apart a ${state} plan`, (table) => near(table, x).fastSearch().explainPlan());
  const searches = {
    vectors: (table) => near(table, x),
    "a second page": (table) => near(table, x).offset(5),
    "a broad filter": (table) => near(table, x).where("id % 2 = 0"),
    "a narrow filter": (table) => near(table, x).where("id IN (3, 1999, 2100)"),
    "an exact search": (table) => near(table, x).bypassVectorIndex(),
    "a batch": (table) => near(table, x).addQueryVector([7.25, 1]),
    "another metric": (table) => near(table, x).distanceType("dot"),
    "vectors without an index": (table) => near(table, x, "bare"),
    words: (table) => holding(table, "copper"),
    "a new word": (table) => holding(table, "word2100"),
    "words without an index": (table) => holding(table, "copper", "plain"),
    hybrid: (table) => near(table, x).fullTextSearch("word2150"),
  };
  for (const [name, search] of Object.entries(searches)) {
    await ask(`${name}, ${state} and fast`, (table) => ids(search(table).fastSearch()));
  }
  await ask(`all ${state} vectors`, (table) => ids(searches.vectors(table)));
  await ask(`all ${state} words`, (table) => ids(searches.words(table)));
  for (const index of ["v_idx", "text_idx"]) await ask("a warm-up", (table) => table.prewarmIndex(index).then(() => true));
}

await ask("apart a wrong dimension", (table) => ids(table.vectorSearch([1, 2, 3]).column("v")));
