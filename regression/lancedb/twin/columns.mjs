// Random nested columns, their values, and both as Arrow.
// A column is { name, kind, nullable, members (struct), item (list, map), size (vector), long (text), type, metadata }.
// A scalar, a text and the elements of a vector may have a type: the name of its class in Arrow, and the arguments for that.
// A value is null, a number, a boolean, a string, an array (also of a map's [key, value] pairs) or an object.

const LEAVES = ["int32", "int64", "float64", "bool", "text", "text", "vector"];
const ENCODINGS = [
  ["lance-encoding:structural-encoding", "fullzip"],
  ["lance-encoding:compression", "zstd"],
  ["lance-encoding:compression", "none"],
];

const typed = (kind, types) => types.map((type) => ({ kind, type: [type].flat() }));
const UNITS = ["Second", "Millisecond", "Microsecond", "Nanosecond"];
export const OTHER_TYPES = [
  ...typed("scalar", ["Int8", "Int16", "Uint8", "Uint16", "Uint32", "Uint64", "Float16", "Float32", "DateDay", "DateMillisecond"]),
  ...typed("scalar", ["Time", "Timestamp", "Duration"].flatMap((family) => UNITS.map((unit) => family + unit))),
  ...typed("scalar", [["TimestampMicrosecond", "UTC"], ["TimestampNanosecond", "Asia/Tokyo"], ["Decimal", 2, 20, 128], ["Decimal", 2, 50, 256], ["FixedSizeBinary", 3]]),
  ...typed("text", ["LargeUtf8", "Binary", "LargeBinary"]),
  ...typed("vector", ["Float16", "Float64", "Uint8"]).map((vector) => ({ ...vector, size: 3 })),
];

/** The same column, with other types for some of its innermost parts. */
export function withOtherTypes(random, column) {
  if (column.members) return { ...column, members: column.members.map((member) => withOtherTypes(random, member)) };
  if (column.item) return { ...column, item: withOtherTypes(random, column.item) };
  return random.chance(0.5) ? column : { name: column.name, nullable: column.nullable, ...random.pick(OTHER_TYPES) };
}

/** The oldest format has no NULL and no list of lists or structs, format 2.0 has no NULL struct, and only 2.2 has maps. */
export function randomColumn(random, name, format, depth = 0) {
  const oldest = format === "legacy";
  const nested = ["struct", "struct", "list", "list", ...(format === "2.2" ? ["map"] : [])];
  const kind = random.pick(depth === 0 ? [...nested, ...nested, ...LEAVES] : depth < 3 && !oldest ? [...nested, ...LEAVES] : LEAVES);
  const column = { name, kind, nullable: random.chance(0.8), neverNull: oldest || (kind === "struct" && format === "2.0") };
  const inner = (child) => randomColumn(random, child, format, depth + 1);
  if (kind === "struct") column.members = random.list(random.between(1, 3), (place) => inner("abc"[place]));
  if (kind === "list") column.item = { ...inner("item"), ...(oldest && { nullable: true }) };
  if (kind === "map") column.item = inner("value");
  if (kind === "vector") column.size = random.pick([2, 3, 80]);
  if (kind === "text") column.long = random.chance(0.25);
  if (["int32", "int64", "float64", "text"].includes(kind) && format > "2.0" && !oldest && random.chance(0.1)) {
    column.metadata = [random.pick(ENCODINGS)];
  }
  return column;
}

/** Values for one batch. Each level of the column gets its own share of NULLs, from none to all. */
export function randomValues(random, column, count) {
  const shares = new Map();
  const value = (part) => {
    const first = !shares.has(part);
    if (first) shares.set(part, part.nullable && !part.neverNull ? random.pick([0, 0, 0.02, 0.3, 0.3, 0.98, 1]) : 0);
    // Arrow for JavaScript cannot send booleans that are all NULL.
    if (random.chance(shares.get(part)) && !(first && part.kind === "bool")) return null;
    const length = () => random.between(part.neverNull ? 1 : 0, 3);
    switch (part.kind) {
      case "struct":
        return Object.fromEntries(part.members.map((member) => [member.name, value(member)]));
      case "list":
        return random.list(length(), () => value(part.item));
      case "map":
        return random.list(length(), (place) => [`k${place}`, value(part.item)]);
      case "vector":
        return random.list(part.size, () => (part.type ? random.between(0, 120) : random.between(-8, 8) / 4));
      case "text":
        return `t${random.between(0, 99)}`.repeat(part.long && random.chance(0.2) ? 120 : length());
      case "bool":
        return random.chance(0.5);
      case "scalar":
        return random.between(0, 120) * (part.type[0] === "DateMillisecond" ? 86_400_000 : 1);
      default:
        return random.between(-50, 50) / (part.kind === "float64" ? 4 : 1);
    }
  };
  return random.list(count, () => value(column));
}

function entries(column) {
  const key = { name: "key", kind: "text", nullable: false };
  return { name: "entries", kind: "struct", nullable: false, members: [key, column.item] };
}

export function fieldOf(arrow, column) {
  const given = ([name, ...details] = []) => name && new arrow[name](...details);
  const types = {
    scalar: () => given(column.type),
    int32: () => new arrow.Int32(),
    int64: () => new arrow.Int64(),
    float64: () => new arrow.Float64(),
    bool: () => new arrow.Bool(),
    text: () => given(column.type) ?? new arrow.Utf8(),
    vector: () => new arrow.FixedSizeList(column.size, new arrow.Field("item", given(column.type) ?? new arrow.Float32(), true)),
    struct: () => new arrow.Struct(column.members.map((member) => fieldOf(arrow, member))),
    list: () => new arrow.List(fieldOf(arrow, column.item)),
    map: () => new arrow.Map_(fieldOf(arrow, entries(column))),
  };
  return new arrow.Field(column.name, types[column.kind](), column.nullable, new Map(column.metadata ?? []));
}

const FILLER = {};

/** What stands in a member under a NULL struct. */
function filler(column) {
  if (column.nullable && column.kind !== "bool") return null;
  if (column.kind === "struct") return FILLER;
  if (column.kind === "vector") return Array(column.size).fill(0);
  return { list: [], map: [], text: "", bool: false }[column.kind] ?? 0;
}

function bits(flags) {
  const bytes = new Uint8Array(Math.ceil(flags.length / 64) * 8);
  flags.forEach((flag, place) => (bytes[place >> 3] |= (flag ? 1 : 0) << (place & 7)));
  return bytes;
}

function offsets(lengths) {
  let end = 0;
  return Int32Array.from([0, ...lengths], (length) => (end += length));
}

// Arrow's own builders leave children too short under trailing NULLs.
function dataOf(arrow, column, values) {
  const { type } = fieldOf(arrow, column);
  const nullCount = values.filter((value) => value === null).length;
  const made = (buffers) =>
    arrow.makeData({ type, length: values.length, nullCount, nullBitmap: bits(values.map((value) => value !== null)), ...buffers });
  const listed = (child, items) => made({ valueOffsets: offsets(values.map((list) => list?.length ?? 0)), child: dataOf(arrow, child, items) });
  switch (column.kind) {
    case "struct":
      return made({ children: column.members.map((member) => dataOf(arrow, member, values.map((value) => (value === null || value === FILLER ? filler(member) : (value[member.name] ?? null))))) });
    case "list":
      return listed(column.item, values.flatMap((list) => list ?? []));
    case "map":
      return listed(entries(column), values.flatMap((pairs) => (pairs ?? []).map(([key, value]) => ({ key, value }))));
    case "vector": {
      const element = { name: "item", kind: "scalar", type: column.type ?? ["Float32"] };
      return made({ child: dataOf(arrow, element, values.flatMap((vector) => vector ?? Array(column.size).fill(0))) });
    }
    case "text": {
      const texts = values.map((text) => Buffer.from(text ?? ""));
      const ends = offsets(texts.map(({ length }) => length));
      return made({ valueOffsets: column.type?.[0].startsWith("Large") ? BigInt64Array.from(ends, BigInt) : ends, data: Uint8Array.from(Buffer.concat(texts)) });
    }
    case "bool":
      return made({ data: bits(values) });
    default: {
      const { stride } = arrow.makeData({ type });
      const data = new type.ArrayType(values.length * stride);
      values.forEach((number, place) => (data[place * stride] = type.ArrayType.name.startsWith("Big") ? BigInt(number ?? 0) : (number ?? 0)));
      return made({ data });
    }
  }
}

/** Rows are objects, in which a missing value is NULL. */
export function tableOf(arrow, columns, rows) {
  const data = dataOf(arrow, { name: "", kind: "struct", nullable: false, members: columns }, rows);
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(data.type.children), data));
}

/** One text for a value, whether it is the model's, LanceDB's, or parsed from Squire's answer. */
export function spelled(column, value) {
  if (value === null || value === undefined) return "null";
  switch (column.kind) {
    case "struct":
      return `{${column.members.map((member) => spelled(member, value[member.name]))}}`;
    case "list":
      return `[${Array.from(value, (item) => spelled(column.item, item))}]`;
    case "map":
      return `<${Array.from(value[Symbol.iterator] ? value : Object.entries(value), ([key, item]) => `${key}:${spelled(column.item, item)}`)}>`;
    case "vector":
      return `(${Array.from(value, (element) => element ?? "null")})`;
    case "text":
      return JSON.stringify(value);
    default:
      return `${Number(value)}`;
  }
}

/** For a report. */
export function typeText(column) {
  const parts = column.members?.map((member) => `${member.name} ${typeText(member)}`) ?? (column.item ? [typeText(column.item)] : []);
  const marks = [column.type?.join(":"), column.long && "long", !column.nullable && "not null", column.metadata?.[0][1]].filter(Boolean);
  return [column.kind + (column.size ?? "") + (parts.length ? `<${parts.join(", ")}>` : ""), ...marks].join(" ");
}
