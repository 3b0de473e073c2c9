// Writes and reads tables with the LanceDB that is installed in the working directory. Each line of input is
// [dataset, operation, arguments] in JSON, and is answered by {value} or {error}.
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fieldOf, tableOf } from "./twin/columns.mjs";
import { spelledRows, variedRows } from "./varied.mjs";

const require = createRequire(resolve("package.json"));
const lancedb = require("@lancedb/lancedb");
const arrow = require("apache-arrow");

function typeOf(name) {
  const [, kind, parameter] = name.match(/^(\w+)(?:\((.+)\))?$/);
  const item = (type) => new arrow.Field("item", type, true);
  if (kind === "vector") return new arrow.FixedSizeList(Number(parameter), item(new arrow.Float32()));
  if (kind === "doubles") return new arrow.FixedSizeList(Number(parameter), item(new arrow.Float64()));
  if (kind === "list") return new arrow.List(item(typeOf(parameter)));
  return new arrow[kind[0].toUpperCase() + kind.slice(1)]();
}

// JSON has no bigint, and carries NaN and the infinities as text.
function cell(type, value) {
  if (value === null || value === undefined) return null;
  if (Array.isArray(value)) return value.map((element) => cell(type.children[0].type, element));
  if (arrow.DataType.isFloat(type)) return Number(value);
  return arrow.DataType.isInt(type) && type.bitWidth === 64 ? BigInt(value) : value;
}

function batch(fields, rows) {
  const columns = fields.map(({ name, type }) => {
    // Arrow's builder leaves out the elements under a trailing NULL vector, so one more is built and cut off.
    const padding = arrow.DataType.isFixedSizeList(type) ? [Array(type.listSize).fill(0)] : [];
    const values = [...rows.map((row) => cell(type, row[name])), ...padding];
    return arrow.vectorFromArray(values, type).data[0].slice(0, rows.length);
  });
  const data = arrow.makeData({ type: new arrow.Struct(fields), length: rows.length, children: columns });
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data));
}

function search(table, { text, phrase, operator, vector, column, metric, probes, refineFactor, words, exact, typos, more }) {
  if (vector) {
    const query = table.vectorSearch(vector).column(column);
    for (const other of more ?? []) query.addQueryVector(other);
    if (words) query.fullTextSearch(words);
    if (metric) query.distanceType(metric);
    if (exact) query.bypassVectorIndex();
    if (probes) query.nprobes(probes);
    if (refineFactor) query.refineFactor(refineFactor);
    return query;
  }
  if (phrase) return table.query().fullTextSearch(new lancedb.PhraseQuery(phrase, column));
  if (text) return table.query().fullTextSearch(new lancedb.MatchQuery(text, column, { operator: operator?.toUpperCase(), fuzziness: typos }));
  return table.query();
}

function ask(table, request) {
  const query = search(table, request);
  const rank = request.words ? [] : request.vector ? ["_distance"] : request.text || request.phrase ? ["_score"] : [];
  query.select([...(request.select ?? ["id"]), ...rank]).limit(request.limit ?? 1_000_000);
  if (request.where) query.where(request.where);
  if (request.offset) query.offset(request.offset);
  return request.bulk ? query.toArrow() : query.toArray();
}

// The ids that a request finds. A count, and the size of a bulk read, stand in their place.
async function idsOf(table, request) {
  if (request.count) return [await table.countRows(request.count)];
  if (request.index) return operations.createIndex(table, request.index).then(() => []);
  const rows = await ask(table, request);
  return request.bulk ? [rows.numRows] : rows.map(({ id }) => id);
}

const timed = new Map();

const operations = {
  append: async (table, { rows }) => table.add(batch((await table.schema()).fields, rows)),
  async upsert(table, { rows }) {
    const { fields } = await table.schema();
    const given = fields.filter(({ name }) => name in rows[0]);
    const merge = table.mergeInsert("id").whenMatchedUpdateAll();
    return (given.length === fields.length ? merge.whenNotMatchedInsertAll() : merge).execute(batch(given, rows));
  },
  update: (table, { where, values }) => table.update({ where, valuesSql: values }),
  addColumn: (table, { name, value }) => table.addColumns([{ name, valueSql: value }]),
  createIndex: (table, { name, column, type, options }) =>
    table.createIndex(column, { name, config: lancedb.Index[type](options), replace: true }),
  async tag(table, { name, branch }) {
    if (branch) await (await table.branches()).create(name);
    else await (await table.tags()).create(name, await table.version());
  },
  async restore(table, { version }) {
    await table.checkout(version);
    await table.restore();
  },
  query: ask,
  // On a handle of its own, which looks for new versions only if told to, or through a server.
  async time(_, { address, options, queries, clients }, dataset) {
    const key = JSON.stringify([dataset, address, options]);
    if (!timed.has(key)) timed.set(key, await (await lancedb.connect(address ?? dirname(dataset), options)).openTable(basename(dataset, ".lance")));
    const answers = [];
    let next = 0;
    const begun = performance.now();
    const client = async () => {
      for (let at; (at = next++) < queries.length; ) {
        const start = performance.now();
        const ids = await idsOf(timed.get(key), queries[at]);
        answers[at] = { millis: performance.now() - start, ids };
      }
    };
    await Promise.all(Array.from({ length: clients }, client));
    return { seconds: (performance.now() - begun) / 1000, answers };
  },
  callTimed: (_, { address, options, method, parameters }, dataset) => timed.get(JSON.stringify([dataset, address, options]))[method](...parameters),
  cleanUpTimed: (_, { address, options }, dataset) => operations.cleanUp(timed.get(JSON.stringify([dataset, address, options]))),
  appendNested: (table, { nested, rows }) => table.add(tableOf(arrow, nested, rows)),
  addNulls: (table, { column }) => table.addColumns([fieldOf(arrow, column)]),
  appendVaried: (table, request) => table.add(variedRows(arrow, request)),
  cleanUp: (table) => table.optimize({ cleanupOlderThan: new Date() }),
  spell: spelledRows,
  call: (table, { method, parameters }) => table[method](...parameters),
};

// One table stays open, as in a user's program, and sees other writers' commits at once.
let open = { dataset: null, table: null };

// These have LanceDB's default, so each sees other writers' commits only when it commits itself.
const handles = new Map();

async function onHandle(dataset, operation, request) {
  const { handle } = request;
  if (operation === "open") {
    const database = await lancedb.connect(dirname(dataset));
    return void handles.set(handle, await database.openTable(basename(dataset, ".lance")));
  }
  return operations[operation](handles.get(handle), request, dataset);
}

async function run(dataset, operation, request) {
  if (request.address) return operations[operation](null, request, dataset);
  if (request.handle) return onHandle(dataset, operation, request);
  if (operation === "create" || open.dataset !== dataset) {
    open.table?.close();
    open = { dataset: null, table: null };
    const storageOptions = { newTableEnableStableRowIds: String(request.stableRowIds ?? false) };
    if (request.format) storageOptions.newTableDataStorageVersion = request.format;
    const database = await lancedb.connect(dirname(dataset), { readConsistencyInterval: 0, storageOptions });
    const name = basename(dataset, ".lance");
    if (operation === "create") {
      const fields = request.columns?.map(([column, type]) => new arrow.Field(column, typeOf(type), true));
      const rows = request.nested ? tableOf(arrow, request.nested, request.rows) : fields ? batch(fields, request.rows) : variedRows(arrow, request);
      open = { dataset, table: await database.createTable(name, rows, { mode: "overwrite" }) };
      return null;
    }
    open = { dataset, table: await database.openTable(name) };
  }
  return operations[operation](open.table, request, dataset);
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const value = (await run(...JSON.parse(line))) ?? null;
    console.log(JSON.stringify({ value }, (_, part) => (typeof part === "bigint" ? Number(part) : part)));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
