// Asks for LanceDB's functions of JSON and of time, and for its casts.
import { arrow, compare, tableOf } from "./answers.mjs";

const values = [
  ...["0", "7", "-7", "2.5", "-2.5", "3.0", "0.0", "0.49", "1e16", "1.5e-7", "1e300", "0.1", "9223372036854775807", "18446744073709551615"],
  ...["true", "false", "null", "[]", "{}", '{"b":{"c":[1,2]},"a":"x"}', '[1,2.5,"a","say \\"hi\\"",true,null,[1],{"a":1}]', '[{"a":[1,2,3]},{"a":["x"]},{"b":3}]'],
  ...["", "x", "12", "+12", " 12", "-1.5", "1e3", ".5", "inf", "NaN", "TRUE", "yes", "No", "1", "0", "on", 'Grüße 😀 "\\\n\u001f'].map((text) => JSON.stringify(text)),
];
const documents = [...values.map((value) => `{"k":${value},"a b":1,"0":"zero"}`), `{"long":"${"é".repeat(70_000)}","k":[1,{"a":[]}]}`, "[10,20]", '"bare"', "null", "{}", null];
const moments = [
  ...["2024-02-29T23:59:59.125Z", "2021-01-03T03:30:00Z", "2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z", "2024-03-10T07:30:00Z"],
  ...["1969-12-31T23:59:58.750Z", "2024-03-01T05:00:00Z", "2024-03-01T00:00:00Z"],
].map(Date.parse);
const texts = ["2024-01-31", "2024-01-31 12:00:00", "2024-01-31T12:00:00.25Z", "2024-01-31T12:00:00+05:30", "2024-01-31T12:00:00-0800", null];
const each = (some) => documents.map((_, row) => some[row % some.length]);

const ask = await compare(
  tableOf([
    ["id", new arrow.Int32(), documents.map((_, row) => row)],
    ["j", new arrow.Utf8(), documents, new Map([["ARROW:extension:name", "arrow.json"]])],
    ["naive", new arrow.TimestampMicrosecond(), each([...moments, null])],
    ["york", new arrow.TimestampMillisecond("America/New_York"), each([...moments, null])],
    ["india", new arrow.TimestampMicrosecond("Asia/Kolkata"), each([...moments, null])],
    ["day", new arrow.DateDay(), each([0, Date.parse("2024-02-29"), Date.parse("2021-01-03"), null])],
    ["clock", new arrow.TimeMicrosecond(), each([0n, 45_296_789_000n, null])],
    ["text", new arrow.Utf8(), each(texts)],
    ["seconds", new arrow.Int64(), each([0n, -1n, 1_700_000_000n, null])],
    ["v", new arrow.FixedSizeList(2, new arrow.Field("item", new arrow.Float32(), true)), documents.map((_, row) => [row, 1])],
  ]),
);

// Times come in other units, so they are compared as milliseconds.
const column = async (query) => {
  const result = (await query.toArrow()).getChild("x");
  return [arrow.DataType.isTimestamp(result.type) ? "time" : `${result.type}`, [...result]];
};
const select = (expression) => ask(expression, (table) => column(table.query().select({ id: "id", x: expression })));
const ids = async (query) => (await query.select(["id"]).toArray()).map(({ id }) => id);
const where = (filter) => ask(`where ${filter}`, (table) => ids(table.query().where(filter)));

// One value that LanceDB cannot convert fails its whole query.
for (const type of ["string", "int", "float", "bool"]) {
  for (const [id, value] of values.entries()) {
    await ask(`json_get_${type} of ${value}`, (table) => column(table.query().where(`id = ${id}`).select({ x: `json_get_${type}(j, 'k')` })));
  }
}
for (const key of ["'0'", "1", "'-1'", "'2'", "'a b'", "'K'", "''"]) await select(`json_get_string(j, ${key})`);
for (const path of ["$", "$.*", "$.k", "$.k.b.c[1]", '$."a b"', '$["a b"]', "$[0]", "$.k[0]", "$.k[*]", "$.k.*", "$.k[*].a", "$.k.a", "$.none"]) {
  await select(`json_extract(j, '${path}')`);
  await select(`json_exists(j, '${path}')`);
  await select(`json_array_contains(j, '${path}', '1')`);
}
for (const wanted of ["'a'", `'"a"'`, "1", "'2.5'", "'true'", "'null'", "'[1]'", `'{"a":1}'`, `'say "hi"'`, `'say \\"hi\\"'`, "'A'"]) {
  await select(`json_array_contains(j, '$.k', ${wanted})`);
}
for (const id of [0, 16, 17, 19, 20, 21, 23]) {
  for (const path of ["$.k", "$.k[*].a", "$.none"]) {
    await ask(`json_array_length at ${path} of ${values[id]}`, (table) => column(table.query().where(`id = ${id}`).select({ x: `json_array_length(j, '${path}')` })));
  }
}
await select("json_get_int(json_get(json_get(json_get(j, 'k'), 'b'), 'c'), 1)");

for (const time of ["naive", "york", "india", "day"]) {
  for (const unit of ["year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond"]) {
    await select(`date_part('${unit}', ${time})`);
    await select(`date_trunc('${unit}', ${time})`);
  }
  for (const part of ["isoyear", "doy", "dow", "epoch", "DAYS"]) await select(`date_part('${part}', ${time})`);
  await where(`date_trunc('day', ${time}) = date_trunc('day', naive)`);
  await where(`date_trunc('day', ${time}) = timestamp '2024-02-29 00:00:00'`);
  await where(`date_trunc('month', ${time}) IN ('2024-03-01', '2021-01-01T05:00:00Z')`);
  await where(`${time} >= to_timestamp('2024-03-01T00:00:00Z')`);
  await where(`${time} BETWEEN to_timestamp(0) AND to_timestamp('2024-03-01 00:00:00')`);
  await where(`date_trunc('hour', ${time}) < now()`);
}
for (const expression of [
  ...["date_part('hour', clock)", "date_part('millisecond', clock)", "date_part('year', timestamp '2024-01-31 00:00:00')", "date_part('hour', text)"],
  ...["to_timestamp(text)", "to_timestamp(seconds)", "to_timestamp(1.5)", "to_timestamp(seconds / 4.0)", "to_timestamp(NULL)", "to_timestamp('2024-01-31T12:00:00+01:00')"],
  ...["string", "binary", "float", "double", "boolean", "tinyint", "smallint", "int", "integer", "bigint", "date", "timestamp", "datetime", "decimal(9, 2)"].map((type) => `cast(NULL as ${type})`),
  ...["to_timestamp(naive)", "to_timestamp(york)", "date_part('hour', to_timestamp(york))", "date_part('hour', date_trunc('day', york))", "cast(text as binary)"],
]) {
  await select(expression);
}

for (const filter of [
  "json_get_string(j, '0') = 'zero'",
  "json_get_string(j, '0') = 'ZERO'",
  "json_get_int(j, 'a b') + id > 30",
  `json_extract(j, '$.k') = '"x"'`,
  "json_extract(j, '$.k') IN ('7', 'null')",
  "json_get(j, 'k') IS NULL",
  "NOT json_exists(j, '$.k')",
  "json_array_contains(j, '$.k', 'a') OR date_part('year', naive) = 2021",
]) {
  await where(filter);
  await ask(`count ${filter}`, (table) => table.countRows(filter));
  await ask(`search ${filter}`, (table) => ids(table.vectorSearch([0, 0]).where(filter).limit(3)));
}

for (const expression of ["levenshtein(text, 'a')", "cast(id as uuid)", "json_get(j, 'k') = 'x'", "json_extract(j, '$.k[last]')", "date_part('nanosecond', naive)", "to_timestamp(text, '%Y-%m-%d')", "to_timestamp(text || 'x')", "json_get_string(text, 'k')"]) {
  await ask(`apart ${expression}`, (table) => column(table.query().select({ x: expression })));
}
