// Runs queries in LanceDB. Each line of input is [dataset, query] in JSON, and is answered by {plan, ids} or an error.
// A query is {where}, {column, text} or {column, vector, metric, probes}. With {remove}, those rows are first deleted
// and the table is optimised.
import { basename, dirname } from "node:path";
import { createInterface } from "node:readline";
import { connect } from "@lancedb/lancedb";

async function prepare(table, { where, column, text, vector, metric, probes }) {
  if (vector) {
    const search = table.vectorSearch(vector).column(column).distanceType(metric).nprobes(probes);
    return search.select(["id", "_distance"]).limit(10);
  }
  const all = table.query().limit(await table.countRows());
  return text ? all.fullTextSearch(text, { columns: column }).select(["id", "_score"]) : all.where(where).select(["id"]);
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const [dataset, request] = JSON.parse(line);
    const table = await (await connect(dirname(dataset))).openTable(basename(dataset, ".lance"));
    if (request.remove) {
      await table.delete(request.remove);
      await table.optimize();
    }
    const query = await prepare(table, request);
    const plan = await query.analyzePlan();
    const ids = (await query.toArray()).map((row) => Number(row.id));
    console.log(JSON.stringify({ plan, ids }));
    table.close();
  } catch (error) {
    console.log(JSON.stringify(String(error)));
  }
}
