// The model with more types, and with the writes that make sense only on the latest version. Each of those says `latest`.
import { randomColumn, tableOf, withOtherTypes } from "./columns.mjs";
import { arrow } from "./lancedb.mjs";
import { FIXED, Model, leaf } from "./model.mjs";

export class ChangingModel extends Model {
  constructor(random, format) {
    super(random, format);
    this.columns = this.randomColumns();
  }

  randomColumns() {
    const { random } = this;
    return [...FIXED, ...random.list(3, (place) => withOtherTypes(random, randomColumn(random, `n${place}`, this.format, place === 0 ? 3 : 0)))];
  }

  state() {
    return structuredClone({ rows: this.rows, columns: this.columns, indexes: this.indexes });
  }

  remove(passes) {
    [...this.rows.values()].filter(passes).forEach(({ id }) => this.rows.delete(id));
  }

  /** The columns that may be NULL are left out at random, and the others come in any order. */
  someColumns() {
    const some = this.columns.filter(({ name, nullable, neverNull }) => name === "x" || !nullable || neverNull || this.random.chance(0.5));
    return this.random.sample(some, some.length);
  }

  rowsWith(columns, ids) {
    return this.newRows(ids).map((row) => Object.fromEntries(columns.map(({ name }) => [name, row[name]])));
  }

  partialAppend() {
    const columns = this.someColumns();
    const rows = this.rowsWith(columns, this.newIds(5));
    return { text: `append ${columns.map(({ name }) => name)}`, run: (table) => table.add(tableOf(arrow, columns, rows)), apply: () => this.put(rows) };
  }

  merge() {
    const { random } = this;
    const columns = random.chance(0.5) ? this.columns : this.someColumns();
    const rows = this.rowsWith(columns, [...this.known(this.nextId, 20), ...this.newIds(3)]);
    const larger = (old, row) => typeof old.x === "number" && row.x !== null && old.x < row.x;
    const update = random.pick([undefined, [undefined, () => true], [{ where: "target.x < source.x" }, larger]]);
    const remove = random.pick([undefined, undefined, [{ where: "x = 3" }, ({ x }) => x === 3], random.chance(0.2) ? [undefined, () => true] : undefined]);
    const insert = random.chance(0.6) || !(update || remove);
    const clauses = [update && `update ${update[0]?.where ?? "all"}`, insert && "insert", remove && `delete ${remove[0]?.where ?? "all"}`];
    return {
      text: `merge ${columns.map(({ name }) => name)}: ${clauses.filter(Boolean).join(", ")}; ${rows.map(({ id }) => id)}`,
      run(table) {
        let merge = table.mergeInsert("id");
        if (update) merge = merge.whenMatchedUpdateAll(update[0]);
        if (insert) merge = merge.whenNotMatchedInsertAll();
        if (remove) merge = merge.whenNotMatchedBySourceDelete(remove[0]);
        // With an index, LanceDB misreads a source whose columns are in another order.
        return merge.useIndex(false).execute(tableOf(arrow, columns, rows));
      },
      apply: () => {
        if (remove) this.remove((old) => remove[1](old) && !rows.some(({ id }) => id === old.id));
        this.put(rows.filter((row) => (this.rows.has(row.id) ? update?.[1](this.rows.get(row.id), row) : insert)));
      },
    };
  }

  compute() {
    const remainder = this.random.between(0, 2);
    return {
      text: `update x where id % 3 = ${remainder}`,
      run: (table) => table.update({ where: `id % 3 = ${remainder}`, valuesSql: { x: "(x + id) % 10" } }),
      apply: () => this.rows.forEach((row) => row.id % 3 === remainder && typeof row.x === "number" && (row.x = (row.x + row.id) % 10)),
    };
  }

  deleteAll() {
    return { text: "delete all", run: (table) => table.delete("true"), apply: () => this.rows.clear() };
  }

  /** With the same columns, or as a new table in the old one's place. */
  overwrite() {
    const anew = this.random.chance(0.5);
    const old = this.columns;
    const columns = (this.columns = anew ? this.randomColumns() : old);
    const rows = this.newRows(this.newIds(60));
    this.columns = old;
    const data = tableOf(arrow, columns, rows);
    return {
      text: anew ? "create anew" : "overwrite",
      run: (table, copy) => (anew ? copy.connection.createTable(copy.name, data, { mode: "overwrite" }) : table.add(data, { mode: "overwrite" })),
      apply: () => Object.assign(this, { columns, rows: new Map(rows.map((row) => [row.id, row])), indexes: new Map() }),
    };
  }

  /** What a remote client can ask for: it cannot declare a column or a member by its type. */
  alter() {
    const name = `c${this.names++}`;
    const others = this.columns.slice(FIXED.length);
    const other = this.random.pick(others);
    const narrow = others.find(({ kind }) => kind === "int32");
    const strict = others.find(({ nullable, kind }) => !nullable && kind !== "struct");
    const full = others.find((column) => column.nullable && !column.members && [...this.rows.values()].every((row) => (row[column.name] ?? null) !== null));
    const add = (valueSql, column, value) => [
      `add column ${name} as ${valueSql}`,
      (table) => table.addColumns([{ name, valueSql }]),
      () => {
        this.columns.push(column);
        this.rows.forEach((row) => (row[name] = value(row)));
      },
    ];
    const change = (column, how, apply) => [`alter ${column.name} ${JSON.stringify(how)}`, (table) => table.alterColumns([{ path: column.name, ...how }]), apply];
    const choices = [
      add("x", leaf(name, "int32"), ({ x }) => x),
      add("CAST(NULL AS BIGINT)", leaf(name, "int64"), () => null),
      add("'same'", leaf(name, "text", { nullable: false }), () => "same"),
      other && [`drop column ${other.name}`, (table) => table.dropColumns([other.name]), () => this.columns.splice(this.columns.indexOf(other), 1)],
      other &&
        change(other, { rename: name }, () => {
          this.rows.forEach((row) => (row[name] = row[other.name]));
          other.name = name;
        }),
      narrow && change(narrow, { dataType: "int64" }, () => (narrow.kind = "int64")),
      strict && change(strict, { nullable: true }, () => (strict.nullable = true)),
      full && change(full, { nullable: false }, () => (full.nullable = false)),
    ];
    const [text, run, apply] = this.random.pick(choices.filter(Boolean));
    return { text, run, apply };
  }

  /** Any write of rows or columns, for a handle that has seen the ids below a bound. */
  randomChange(bound) {
    const { random } = this;
    if (this.rows.size === 0 || this.known(bound, 1).length === 0) return this.append(40);
    const kind = random.pick(["append", "upsert", "partialUpsert", "update", "delete", "partialAppend", "merge", "merge", "merge", "compute", "alter", "alter", "all"]);
    if (kind === "append") return this.append(random.pick([1, 3, 40, random.chance(0.1) ? 3000 : 9]));
    if (["upsert", "partialUpsert", "update", "delete"].includes(kind)) return this[kind](bound);
    return { ...this[kind === "all" ? random.pick(["deleteAll", "overwrite"]) : kind](), latest: true };
  }
}
