// What a table must hold after the writes that were acknowledged, and the random writes that can come next.
import { fieldOf, randomColumn, randomValues, tableOf } from "./columns.mjs";
import { LABELS, WORDS, randomIndex } from "./indexes.mjs";
import { arrow, lancedb } from "./lancedb.mjs";

export const leaf = (name, kind, more) => ({ name, kind, nullable: true, ...more });
export const FIXED = [
  leaf("id", "int32", { nullable: false }),
  leaf("x", "int32"),
  leaf("k", "text"),
  leaf("tags", "list", { item: leaf("item", "text") }),
  leaf("body", "text"),
  leaf("v", "vector", { size: 8 }),
];

/** The paths to the structs of a column. */
function structsIn(column, above = []) {
  const path = [...above, column];
  const inner = column.members ?? (column.kind === "list" ? [column.item] : []);
  return [...(column.members ? [path] : []), ...inner.flatMap((part) => structsIn(part, path))];
}

/**
 * A write is { text, run(table), apply() }. Each has the same result whether a handle runs it on its own old version or on
 * the latest, since it touches only rows that the handle has seen and uses no key twice.
 */
export class Model {
  rows = new Map();
  indexes = new Map();
  nextId = 0;
  names = 0;

  constructor(random, format) {
    this.random = random;
    this.format = format;
    this.columns = [...FIXED, ...random.list(random.between(1, 2), (place) => randomColumn(random, `n${place}`, format))];
  }

  newRows(ids) {
    const { random } = this;
    const orNull = (value) => (this.format !== "legacy" && random.chance(0.05) ? null : value);
    const rows = ids.map((id) => ({
      id,
      x: orNull(random.between(0, 9)),
      k: orNull(random.pick(LABELS)),
      tags: orNull(random.sample(LABELS, random.between(1, 3))),
      body: orNull(random.list(random.between(1, 6), () => random.pick(WORDS)).join(" ")),
      v: orNull(random.list(8, () => random.between(1, 400) / 8 - 25.0625)),
    }));
    for (const column of this.columns.slice(FIXED.length)) {
      randomValues(random, column, rows.length).forEach((value, place) => (rows[place][column.name] = value));
    }
    return rows;
  }

  newIds(count) {
    return this.random.list(count, () => this.nextId++);
  }

  /** Some live rows that a handle knows, which has seen the ids below a bound. */
  known(bound, most) {
    return this.random.sample([...this.rows.keys()].filter((id) => id < bound), this.random.between(1, most));
  }

  put(rows) {
    rows.forEach((row) => this.rows.set(row.id, { ...this.rows.get(row.id), ...row }));
  }

  append(count) {
    const rows = this.newRows(this.newIds(count));
    const data = tableOf(arrow, this.columns, rows);
    return { text: `append ${count}`, data, run: (table) => table.add(data), apply: () => this.put(rows) };
  }

  upsert(bound) {
    const rows = this.newRows([...this.known(bound, 8), ...this.newIds(2)]);
    const data = tableOf(arrow, this.columns, rows);
    return {
      text: `upsert ${rows.map(({ id }) => id)}`,
      run: (table) => table.mergeInsert("id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(data),
      apply: () => this.put(rows),
    };
  }

  partialUpsert(bound) {
    const column = this.random.pick(FIXED.slice(1));
    const rows = this.newRows(this.known(bound, 8)).map((row) => ({ id: row.id, [column.name]: row[column.name] }));
    const data = tableOf(arrow, [FIXED[0], column], rows);
    return {
      text: `upsert ${column.name} of ${rows.map(({ id }) => id)}`,
      run: (table) => table.mergeInsert("id").whenMatchedUpdateAll().execute(data),
      apply: () => this.put(rows),
    };
  }

  update(bound) {
    const ids = this.known(bound, 8);
    const [column, value] = this.random.pick([["x", this.random.between(0, 9)], ["k", this.random.pick(LABELS)], ["body", "organ intern past"]]);
    return {
      text: `update ${column} of ${ids}`,
      run: (table) => table.update({ where: `id IN (${ids})`, values: { [column]: value } }),
      apply: () => this.put(ids.map((id) => ({ id, [column]: value }))),
    };
  }

  delete(bound) {
    const ids = this.known(bound, this.random.pick([1, 5, 70]));
    return { text: `delete ${ids}`, run: (table) => table.delete(`id IN (${ids})`), apply: () => ids.forEach((id) => this.rows.delete(id)) };
  }

  changeColumns() {
    const { random } = this;
    const name = `c${this.names++}`;
    const column = leaf(name, "int32", { neverNull: this.format === "legacy" });
    const others = this.columns.slice(FIXED.length);
    const other = random.pick(others);
    const struct = random.pick(others.flatMap((each) => structsIn(each)));
    const choice = random.pick(["computed", "empty", ...(other ? ["drop", "rename"] : []), ...(struct ? ["member", "member"] : [])]);
    const write = (text, run, apply) => ({ text, run, apply });
    switch (choice) {
      case "computed":
        return write(`add column ${name}`, (table) => table.addColumns([{ name, valueSql: "id" }]), () => {
          this.columns.push(column);
          this.rows.forEach((row) => (row[name] = row.id));
        });
      case "empty":
        return write(`add NULL column ${name}`, (table) => table.addColumns([fieldOf(arrow, column)]), () => this.columns.push(column));
      case "drop":
        return write(`drop column ${other.name}`, (table) => table.dropColumns([other.name]), () => this.columns.splice(this.columns.indexOf(other), 1));
      case "rename":
        return write(`rename column ${other.name} to ${name}`, (table) => table.alterColumns([{ path: other.name, rename: name }]), () => {
          this.rows.forEach((row) => (row[name] = row[other.name]));
          other.name = name;
        });
      default: {
        const alone = struct.reduceRight((inner, part) => (part.members ? { ...part, members: [inner] } : { ...part, item: inner }), column);
        const path = struct.map((part) => part.name).join(".");
        return write(`add member ${path}.${name}`, (table) => table.addColumns([fieldOf(arrow, alone)]), () => struct.at(-1).members.push(column));
      }
    }
  }

  createIndex(index = randomIndex(this.random)) {
    return {
      text: `index ${index.column} by ${index.type} ${JSON.stringify(index.settings ?? {})}`,
      run: (table) => table.createIndex(index.column, { name: index.name, config: lancedb.Index[index.type](index.settings), replace: true }),
      apply: () => this.indexes.set(index.name, index),
    };
  }

  dropIndex() {
    const name = this.random.pick([...this.indexes.keys()]);
    return name ? { text: `drop index ${name}`, run: (table) => table.dropIndex(name), apply: () => this.indexes.delete(name) } : this.createIndex();
  }

  randomWrite(bound) {
    const kind = this.random.pick(
      ["append", "append", "append", "upsert", "upsert", "partialUpsert", "update", "update", "delete", "delete", "delete", "changeColumns", "createIndex", "dropIndex"],
    );
    // In its oldest format, LanceDB's partial upsert beside deleted rows corrupts the table, and a read can then end the process.
    if (kind === "partialUpsert" && this.format === "legacy") return this.upsert(bound);
    if (kind === "append") return this.append(this.random.chance(0.03) ? 3000 : this.random.pick([1, 3, 40]));
    return kind.endsWith("Index") || kind === "changeColumns" ? this[kind]() : this[kind](bound);
  }
}
