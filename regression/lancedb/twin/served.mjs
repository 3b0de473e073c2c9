// Tables that are opened through Squire.
import { arrow } from "./lancedb.mjs";

function withListsForMaps(data) {
  const children = data.children.map(withListsForMaps);
  const fields = (data.type.children ?? []).map((field, place) => field.clone({ type: children[place].type }));
  const type = data.typeId === arrow.Type.Struct ? new arrow.Struct(fields) : data.valueOffsets && children.length > 0 ? new arrow.List(fields[0]) : data.type;
  return data.clone(type, data.offset, data.length, data.nullCount, data.buffers, children);
}

/** LanceDB's client knows a map only as a list of its entries, and its add() takes nothing else for one. */
export function served(table) {
  const add = table.add.bind(table);
  table.add = (rows, options) => {
    const batches = rows.batches.map(({ data }) => withListsForMaps(data));
    return add(new arrow.Table(batches.map((data) => new arrow.RecordBatch(new arrow.Schema(data.type.children), data))), options);
  };
  return table;
}
