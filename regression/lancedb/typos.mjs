// Asks for seeded words with up to four typos. They are short, since LanceDB fails on longer ones with so many.
import { arrow, compare, lancedb, tableOf } from "./answers.mjs";

let seed = 1;
const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const word = (letters) => Array.from({ length: letters }, () => "abcde"[below(5)]).join("");

const texts = Array.from({ length: 400 }, () => word(1 + below(9)));
const ask = await compare(
  tableOf([
    ["id", new arrow.Int32(), texts.map((_, id) => id)],
    ["text", new arrow.Utf8(), texts],
  ]),
  (table) => table.createIndex("text", { config: lancedb.Index.fts({ stem: false, removeStopWords: false }) }),
);

const search = (table, typed, options) => table.query().fullTextSearch(new lancedb.MatchQuery(typed, "text", { maxExpansions: 1000, ...options })).limit(1000);
const ids = async (query) => (await query.toArray()).map(({ id }) => id).sort((a, b) => a - b);

for (const state of ["cold", "warm"]) {
  await ask(`apart a ${state} plan`, (table) => search(table, "abc", { fuzziness: 3 }).explainPlan());
  for (let round = 0; round < 60; round++) {
    const fuzziness = 1 + (round % 4);
    const typed = word(2 + below(fuzziness === 4 ? 2 : 4));
    const options = { fuzziness, prefixLength: below(3) };
    await ask(`${state} ${typed} with ${JSON.stringify(options)}`, (table) => ids(search(table, typed, options)));
  }
  await ask("a warm-up", (table) => table.prewarmIndex("text_idx").then(() => true));
}

await ask("apart too many", (table) => ids(search(table, "abc", { fuzziness: 9 })));
