// Compares a copy with the model and with its twin. A fault is { kind, question, detail, own }, and is LanceDB's own if the twin has it too.
import { rm } from "node:fs/promises";
import { spelled, tableOf } from "./columns.mjs";
import { Copy } from "./copy.mjs";
import { randomFilters, randomSearches } from "./indexes.mjs";
import { arrow } from "./lancedb.mjs";

const short = (text) => String(text).slice(0, 240);

/** How a list differs from the right one, or an error's text. Empty if it is right. */
export function difference(answer, right) {
  if (typeof answer === "string") return [short(answer)];
  const counts = new Map();
  answer.forEach((each) => counts.set(each, (counts.get(each) ?? 0) + 1));
  right.forEach((each) => counts.set(each, (counts.get(each) ?? 0) - 1));
  return [...counts].filter(([, count]) => count !== 0).map(([each, count]) => `${count > 0 ? "extra" : "missing"} ${each}`);
}

export class Judge {
  faults = [];
  questions = 0;

  constructor(model, copy, twin, random) {
    Object.assign(this, { model, copy, twin, random });
  }

  /** A wrong row counts against the copy's keeper. A wrong answer from an index does so unless the twin gives it too. */
  async compare(kind, question, ask, right) {
    this.questions++;
    const [ours, theirs] = [difference(await ask(this.copy), right), difference(await ask(this.twin), right)];
    const alone = kind === "rows" ? ours : ours.filter((each) => !theirs.includes(each));
    if (alone.length > 0) this.faults.push({ kind, question, detail: `${question}: ${alone.slice(0, 3).map(short).join("; ")} (${alone.length} in all)` });
    else if (theirs.length > 0) this.faults.push({ kind, question, own: true, detail: `${ours.length > 0 ? "both copies" : "its own copy"}, ${question}: ${short(theirs[0])}` });
  }

  /** One text for each cell, so that a row which is wrong on both copies in other ways is still seen. */
  cells(rows, columns = this.model.columns) {
    return typeof rows === "string" ? rows : rows.flatMap((row) => columns.map((column) => `${row.id} ${column.name}=${spelled(column, row[column.name])}`));
  }

  checkRows() {
    return this.compare("rows", "all rows", async (copy) => this.cells(await copy.rows()), this.cells([...this.model.rows.values()]));
  }

  async check() {
    const { model, random } = this;
    const rows = [...model.rows.values()];
    [this.copy, this.twin].forEach((copy) => copy.forget());
    await this.checkRows();
    await this.compare("indexes", "their names", (copy) => copy.indexNames(), [...model.indexes.keys()]);
    for (const [where, passes] of randomFilters(random, [...model.rows.keys()])) {
      await this.compare("filter", where, (copy) => copy.filter(where), rows.filter(passes).map(({ id }) => id));
    }
    const vectors = model.indexes.get("v_idx");
    const near = rows.filter((row) => row.v);
    if (vectors && near.length > 40) {
      const { v } = random.pick(near);
      await this.compare("vector", "distinct hits", (copy) => copy.distinctNeighbours(v, vectors.settings.distanceType), [20]);
    }
    if (model.indexes.has("body_idx")) await this.checkText(model.indexes.get("body_idx"), rows);
  }

  /** Where the copies differ, a new table with the same rows and index says which is right. */
  async checkText(index, rows) {
    let fresh;
    for (const search of randomSearches(this.random, index)) {
      const theirs = await this.twin.search(search);
      if (`${await this.copy.search(search)}` === `${theirs}`) {
        this.questions++;
        continue;
      }
      if (!fresh) {
        const columns = this.model.columns.filter(({ name }) => name === "id" || name === "body");
        fresh = await Copy.create(this.twin.folder, `${this.twin.name}_fresh`, {}, tableOf(arrow, columns, rows), 1);
        await fresh.write(0, this.model.createIndex(index).run);
      }
      const right = await fresh.search(search);
      await this.compare("text", JSON.stringify(search), (copy) => copy.search(search), typeof right === "string" ? [] : right);
    }
    if (fresh) {
      fresh.close();
      await rm(`${fresh.folder}/${fresh.name}.lance`, { recursive: true });
    }
  }

  async checkRefs() {
    await this.compare("refs", "tags and branches", (copy) => copy.changedRefs(), []);
  }

  /** Squire's own answer about each nested column is right, or is refused with the reason. */
  async checkSquire(sql) {
    this.copy.forget();
    const stored = await this.copy.rows();
    for (const column of typeof stored === "string" ? [] : this.model.columns.filter(({ name }) => /^[nc]\d/.test(name))) {
      const remainder = this.random.between(0, 39);
      const query = `SELECT id, ${column.name} FROM lance.default.${this.copy.name} WHERE id % 40 = ${remainder}`;
      const { code, message, rows } = await sql(query);
      const parsed = (text) => (text === null || column.kind === "text" ? text : JSON.parse(text));
      const wrong = difference(
        code !== 0 ? message : this.cells(rows.map((row) => ({ id: row.id, [column.name]: parsed(row[column.name]) })), [column]),
        this.cells(stored.filter(({ id }) => id % 40 === remainder), [column]),
      );
      this.questions++;
      if (wrong.length > 0 && !/Lance 7 would misread|Squire cannot read/.test(message)) this.faults.push({ kind: "squire", detail: `${query}: ${wrong.slice(0, 2)}` });
    }
  }
}
