// Values that Lance 7 is known or likely to write wrongly, or to panic at.
import { OTHER_TYPES, tableOf } from "./columns.mjs";
import { arrow } from "./lancedb.mjs";
import { leaf } from "./model.mjs";
import { Random } from "./random.mjs";

const random = new Random(1);

const text = leaf("c", "text");
const number = leaf("c", "int32");
const list = (item) => leaf("c", "list", { item: { ...item, name: "item" } });
const struct = (...members) => leaf("c", "struct", { members: members.map((member, place) => ({ ...member, name: "abc"[place] })) });
const map = (item) => leaf("c", "map", { item: { ...item, name: "value" } });
const vector = (size) => leaf("c", "vector", { size });
const strict = (column) => ({ ...column, nullable: false });
const noise = (length) => Buffer.from(Uint8Array.from({ length }, () => random.between(33, 126))).toString();
const times = (count, value) => random.list(count, typeof value === "function" ? value : () => value);
const sparse = (count, gap, value, other) => times(count, (row) => (row % gap === gap - 1 ? value : other));
const rowsOf = (column, values) => tableOf(arrow, [leaf("id", "int32"), column], values.map((c, id) => ({ id, c })));

/** By name: a column, and its values. */
const CASES = {
  "wide text": () => [text, [noise(3_000_000), null, ""]],
  "one wide text among narrow ones": () => [text, sparse(3000, 2000, noise(70_000), "a")],
  "a few wide texts among different narrow ones": () => [text, times(5000, (row) => noise(row % 1000 === 0 ? 40_000 : 5))],
  "one wide text, repeated": () => [text, times(200, noise(70_000))],
  "wide text in a list": () => [list(text), [[noise(70_000), "a"], [], null, times(3000, "b")]],
  "wide vector": () => [vector(70_000), [times(70_000, 1), null, times(70_000, 2)]],
  "wide fixed binary": () => [leaf("c", "scalar", { type: ["FixedSizeBinary", 70_000] }), [1, null, 2]],
  "wide vectors in a list": () => [list(vector(9000)), [[times(9000, 1), null], [], null]],
  "long list": () => [list(number), [times(100_000, (place) => place), null, []]],
  "long list of booleans": () => [list(leaf("c", "bool")), [times(100_000, (place) => place % 3 === 0), null, []]],
  "long list of NULLs": () => [list(number), [[...times(70_000, null), 1], [2]]],
  "sparse lists among empty ones": () => [list(number), sparse(70_000, 69_000, [1, 2], [])],
  "sparse lists among NULLs": () => [list(text), times(70_000, (row) => (row % 300 === 0 ? [`t${row}`] : null))],
  "sparse lists of booleans": () => [list(leaf("c", "bool")), times(70_000, (row) => (row % 100 === 0 ? [row % 200 === 0] : []))],
  "sparse lists of lists": () => [list(list(number)), [[[1], ...times(70_000, []), [2]], null]],
  "full lists before empty ones": () => [list(number), times(80_000, (row) => (row < 5000 ? times(16, () => random.between(0, 1e9)) : []))],
  "full lists of booleans before empty ones": () => [list(leaf("c", "bool")), times(80_000, (row) => (row < 5000 ? times(16, () => random.chance(0.5)) : []))],
  "full lists of few words before empty ones": () => [list(text), times(70_000, (row) => (row < 5000 ? times(16, () => `word ${random.between(0, 999)}`) : random.pick([[], null])))],
  "full lists before empty ones, beside other members": () => {
    const row = (id) => ({ a: id % 7 ? id % 3 === 0 : null, b: id < 5000 ? times(40, () => ({ a: random.chance(0.5), b: id, c: id % 2 ? [1, null] : null })) : [], c: "same" });
    return [struct(leaf("c", "bool"), list(struct(leaf("c", "bool"), leaf("c", "int64"), vector(2))), text), times(30_000, row)];
  },
  "full lists around nearly too many empty ones": () => [list(list(number)), times(40_000, (row) => (row % 20_000 < 8100 ? [times(9, () => random.pick([null, random.between(0, 1e9)]))] : random.pick([null, [], [null], [[]]])))],
  "one long list among empty ones": () => [list(number), times(50_000, (row) => (row === 25_000 ? times(50_000, () => random.between(0, 1e9)) : []))],
  "full and empty lists in one row": () => [list(list(number)), [[times(200_000, () => random.between(0, 1e9)), ...times(70_000, [])]]],
  "sparse booleans in one row": () => [list(list(leaf("c", "bool"))), [[[true], ...times(70_000, []), [false]]]],
  "long texts in a list in a struct": () => [struct(list(text)), times(40, (row) => [{ a: [noise(400), null] }, null, { a: [] }, { a: null }][row % 4])],
  "long NOT NULL texts in a list in a struct": () => [struct(list(strict(text))), times(40, (row) => [{ a: [noise(400)] }, null, { a: [noise(300), "b"] }][row % 3])],
  "wide vectors in a list in a struct": () => [struct(number, list(vector(80))), times(40, (row) => [null, { a: 1, b: [times(80, row)] }, { b: [] }][row % 3])],
  "NULL lists": () => [list(text), times(13_000, null)],
  "empty lists": () => [list(struct(number, text)), times(3000, [])],
  "runs of NULL and empty lists": () => [list(number), times(8000, (row) => (row < 5000 && row % 3 ? [] : null))],
  "lists of NULLs": () => [list(text), [[null], [], null, [null, null]]],
  "lists of one value": () => [list(number), [[7], [], null, [7, null]]],
  "NULL texts": () => [text, times(300, null)],
  "empty texts": () => [text, times(300, "")],
  "empty and NULL texts": () => [text, sparse(300, 2, "", null)],
  "NULL vectors": () => [vector(80), times(5, null)],
  "vectors with NULL elements": () => [vector(2), [[1, null], null, [null, null]]],
  "vectors of only NULL elements": () => [vector(2), times(3, [null, null])],
  "wide vectors of only NULL elements": () => [vector(80), times(3, times(80, null))],
  "NULL structs with NOT NULL members": () => [struct(strict(number), strict(text), strict(list(number))), [{ a: 1, b: "b", c: [1] }, null]],
  "only NULL structs": () => [struct(number, strict(struct(strict(text)))), times(3, null)],
  "NULL structs in a list": () => [list(struct(strict(number))), [[{ a: 1 }, null], null]],
  "structs of NULLs": () => [struct(number, list(text)), times(3, {})],
  maps: () => [map(list(text)), [[["a", ["b"]], ["b", null]], [], null]],
  "empty maps": () => [map(number), [[], null]],
  "no rows": () => [list(text), []],
  "every other type": () => {
    const members = OTHER_TYPES.map((type, place) => leaf(`m${place}`, type.kind, type));
    const row = (value) => Object.fromEntries(members.map(({ name, kind }) => [name, { scalar: value, text: `${value}`, vector: [value, 1, 2] }[kind]]));
    return [leaf("c", "struct", { members }), [row(0), {}, row(1)]];
  },
};

const SETTINGS = {
  compression: ["zstd", "lz4", "fsst", "none", "bad"],
  "compression-level": ["3", "99", "bad"],
  "structural-encoding": ["miniblock", "fullzip", "bad"],
  "rle-threshold": ["1.0", "-1", "bad"],
  bss: ["on", "bad"],
  "dict-divisor": ["1", "0", "bad"],
  "dict-size-ratio": ["0.99", "7", "bad"],
  "dict-values-compression": ["zstd", "bad"],
  "dict-values-compression-level": ["bad"],
  "minichunk-size": ["1", "0", "-1", "100000000", "bad"],
  packed: ["true"],
};
for (const [key, values] of Object.entries(SETTINGS)) {
  for (const value of values) {
    const set = (column) => ({ ...column, metadata: [[`lance-encoding:${key}`, value]] });
    const row = (id) => ({ a: id % 9 ? id % 50 : null, b: id === 7 ? noise(70_000) : `text ${id % 400}`.repeat(9), c: [id % 2 === 0] });
    CASES[`${key}=${value}`] = () => [set(struct(set(number), set(text), list(set(leaf("c", "bool"))))), times(1100, row)];
  }
}

export const AWKWARD = Object.entries(CASES).map(([name, make]) => [name, () => rowsOf(...make())]);
