// Spells Arrow values from their bytes, since JavaScript's own values lose digits of times and the bits of a NaN.
import { createHash } from "node:crypto";
import { arrow } from "./lancedb.mjs";

const { Type } = arrow;

function bytes(array, from, to) {
  const part = Buffer.from(array.buffer, array.byteOffset + from * array.BYTES_PER_ELEMENT, (to - from) * array.BYTES_PER_ELEMENT);
  return part.length > 32 ? `#${createHash("sha1").update(part).digest("hex")}` : `x${part.toString("hex")}`;
}

function cell(data, row) {
  if (data.typeId === Type.Null || !data.getValid(row)) return "null";
  const [from, to] = data.valueOffsets ? [Number(data.valueOffsets[row]), Number(data.valueOffsets[row + 1])] : [row * data.stride, (row + 1) * data.stride];
  switch (data.typeId) {
    case Type.Struct:
      return `{${data.children.map((member) => cell(member, row))}}`;
    case Type.List:
    case Type.Map:
    case Type.FixedSizeList:
      return `[${Array.from({ length: to - from }, (_, place) => cell(data.children[0], from + place))}]`;
    case Type.Bool:
      return `${(data.values[row >> 3] >> (row & 7)) & 1}`;
    default:
      return bytes(data.values, from, to);
  }
}

/** One text for each column's type, and one for each cell. The table has a column id, and is not sliced. */
export function cellsOf(table) {
  const { fields } = table.schema;
  const cells = table.batches.flatMap((batch) =>
    Array.from(batch.getChild("id")).flatMap((id, row) => fields.map(({ name }, place) => `${id} ${name}=${cell(batch.data.children[place], row)}`)),
  );
  // LanceDB gives no schema with no rows.
  return cells.length === 0 ? [] : [...fields.map(({ name, type }, place) => `column ${place} is ${name} ${type}`), ...cells];
}

export const storedCells = async (table) => cellsOf(await table.query().limit(1_000_000).toArrow());
