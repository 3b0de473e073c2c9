// Columns of every type that LanceDB writes, with NULLs and empty values.

/** By kind of table: for each column its field, and the values that its rows take in turn. */
function kinds(arrow, format) {
  const column = (name, type, values, metadata) => [new arrow.Field(name, type, true, metadata), values];
  const item = (type) => new arrow.Field("item", type, true);
  const bytes = [new Uint8Array([0, 255, 7]), new Uint8Array(0), null, new Uint8Array(70_000).fill(9)];
  const texts = ["Grüße 😀", "", null, "x".repeat(70_000)];
  const floats = [1.5, -0, null, NaN, Infinity];
  const point = new arrow.Struct([new arrow.Field("a", new arrow.Int32(), true), new arrow.Field("b", new arrow.Utf8(), true)]);
  const points = [{ a: 1, b: "" }, { a: null, b: null }, null, { a: -1, b: "b" }];
  return {
    plain: [
      ...["Int8", "Int16", "Int32", "Uint8", "Uint16", "Uint32"].map((name) => column(name, new arrow[name](), [0, 127, null])),
      ...["Int64", "Uint64", "TimeMicrosecond", "DurationMillisecond"].map((name) => column(name, new arrow[name](), [0n, 86_399n, null])),
      ...["Float16", "Float32", "Float64"].map((name) => column(name, new arrow[name](), floats)),
      ...["Utf8", "LargeUtf8"].map((name) => column(name, new arrow[name](), texts)),
      ...["Binary", "LargeBinary"].map((name) => column(name, new arrow[name](), bytes)),
      ...["DateDay", "DateMillisecond", "TimestampMillisecond"].map((name) => column(name, new arrow[name](), [0, 86_400_000, null])),
      column("zoned", new arrow.TimestampMicrosecond("UTC"), [0, 1_700_000_000_000, null]),
      column("bool", new arrow.Bool(), [true, null, false]),
      column("decimal", new arrow.Decimal(2, 20, 128), [new Uint32Array([12_345, 0, 0, 0]), null, new Uint32Array(4)]),
      column("fixed", new arrow.FixedSizeBinary(3), [bytes[0], null, new Uint8Array(3)]),
      column("list", new arrow.List(item(new arrow.Utf8())), [["a", null, ""], [], null]),
      column("lists", new arrow.List(item(new arrow.List(item(new arrow.Int32())))), [[[1], [], null], null, []]),
      column("vector", new arrow.FixedSizeList(2, item(new arrow.Float32())), [[1, 2], null, [0, -0]]),
      column("struct", point, format === "2.0" ? points.filter(Boolean) : points),
      column("structs", new arrow.List(item(point)), [[points[0], points[1]], [], null]),
    ],
    nothing: [column("nothing", new arrow.Null(), [null])],
    dictionary: [column("dictionary", new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32()), ["a", "", null])],
    labels: [column("labels", new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32()), ["a", "b"])],
    blob: [column("blob", new arrow.LargeBinary(), bytes, new Map([["lance-encoding:blob", "true"]]))],
  };
}

/** Twelve rows with ids from `first`. Format 2.0 has no NULL struct. */
export function variedRows(arrow, { kind, format, first = 0 }) {
  const ids = Array.from({ length: 12 }, (_, row) => row);
  const columns = [[new arrow.Field("id", new arrow.Int32(), true), ids.map((row) => first + row)], ...kinds(arrow, format)[kind]];
  const fields = columns.map(([field]) => field);
  const children = columns.map(([{ type }, values]) => arrow.vectorFromArray(ids.map((row) => values[row % values.length]), type).data[0]);
  const data = arrow.makeData({ type: new arrow.Struct(fields), length: ids.length, children });
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data));
}

/** Each row as text that tells NaN, NULL and the two zeros apart. */
export async function spelledRows(table) {
  const exactly = (_, part) => (typeof part === "number" || typeof part === "bigint" ? (Object.is(part, -0) ? "-0" : `${part}`) : part);
  const rows = await table.query().limit(1_000_000).toArray();
  return rows.sort((a, b) => a.id - b.id).map((row) => JSON.stringify(row, exactly));
}
