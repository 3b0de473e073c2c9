// The histories in which Squire writes one copy and LanceDB the other. It prints a line of JSON for each.
// Its arguments are Squire's warehouse, the options of a remote connection, a folder for the twins, the first seed and the number of seeds.
import { rm } from "node:fs/promises";
import { cellsOf, storedCells } from "./cells.mjs";
import { ChangingModel } from "./changes.mjs";
import { tableOf, typeText } from "./columns.mjs";
import { Copy } from "./copy.mjs";
import { INDEX_TYPES, randomIndex } from "./indexes.mjs";
import { Judge, difference } from "./judge.mjs";
import { arrow, lancedb } from "./lancedb.mjs";
import { Lineage } from "./lineage.mjs";
import { Random } from "./random.mjs";
import { served } from "./served.mjs";

const FORMATS = ["2.1", "2.2", "2.0"];
const STEPS = 20;
/** The handle that goes through Squire on one copy. On the other it is direct, and likewise always at the latest version. */
const SERVED = 0;
/** What Squire may refuse though LanceDB takes it. That ends the history. */
const DECLINED = /Nothing was written.*Lance 7 would misread/;

const [warehouse, connection, elsewhere, firstSeed, seeds] = process.argv.slice(2);
const squire = await lancedb.connect("db://lance", JSON.parse(connection));

class ExactJudge extends Judge {
  rightCells() {
    return cellsOf(tableOf(arrow, this.model.columns, [...this.model.rows.values()]));
  }

  checkRows() {
    // Under this kind, what is wrong on both copies in the same way counts as LanceDB's own.
    return this.compare("cells", "all rows", (copy) => copy.read(storedCells), this.rightCells());
  }

  same(kind, question, ours, theirs) {
    this.questions++;
    const wrong = difference(ours, [theirs].flat());
    if (wrong.length > 0) this.faults.push({ kind, detail: `${question}: ${wrong.slice(0, 2)} ... ${wrong.at(-1)} (${wrong.length} in all)` });
  }
}

async function history(seed) {
  const random = new Random(seed);
  const format = FORMATS[seed % FORMATS.length];
  const stableRowIds = seed % 2 === 1;
  const alone = seed % 12 < 6;
  const model = new ChangingModel(random, format);
  const steps = [`format ${format}, stable row ids ${stableRowIds}, Squire alone ${alone}, ${model.columns.slice(6).map(typeText).join("; ")}`];
  const first = model.append(300);
  const storageOptions = { newTableDataStorageVersion: format, newTableEnableStableRowIds: String(stableRowIds) };
  const creator = format === "2.1" && !stableRowIds ? squire : undefined;
  const create = (by) => Copy.create(warehouse, `w${seed}`, storageOptions, first.data, 3, by);
  const copy = await create(creator).catch((error) => (DECLINED.test(error) ? create() : Promise.reject(error)));
  const twin = await Copy.create(elsewhere, `w${seed}`, storageOptions, first.data, 3);
  first.apply();
  copy.connection = squire;
  twin.connection = await lancedb.connect(elsewhere, { storageOptions, readConsistencyInterval: 0 });
  const sides = [copy, twin];
  for (const side of sides) {
    side.handles[SERVED].close();
    side.handles[SERVED] = await side.connection.openTable(side.name);
    side.lineage = new Lineage();
    await side.lineage.note(side);
  }
  served(copy.handles[SERVED]);
  const judge = new ExactJudge(model, copy, twin, new Random(-seed));
  const states = [model.state()];
  const seen = Array(3).fill(model.nextId);
  let sameRowIds = true;

  async function write(handle, { text, run, apply, latest }, changesRows = false) {
    steps.push(`${states.length}. handle ${handle}: ${text.slice(0, 160)}`);
    const failures = [];
    for (const side of sides) {
      if (latest) await side.handles[handle].checkoutLatest();
      failures.push(await side.write(handle, (table) => run(table, side)));
      await side.lineage.note(side);
    }
    const [ours, theirs] = failures;
    if (!theirs && DECLINED.test(ours)) {
      judge.same("cells", "rows after a refusal", await copy.read(storedCells), judge.rightCells());
      judge.faults.push({ kind: "declined", own: true, detail: ours.slice(0, 400) });
    } else if (!ours !== !theirs) judge.faults.push({ kind: "refusal", own: !ours, detail: `${text.slice(0, 60)}: ${(ours ?? theirs).slice(0, 400)}` });
    else if (ours) steps.push(`both refuse: ${ours.slice(0, 200)}`);
    else apply();
    states.push(model.state());
    if (!ours && changesRows) seen[handle] = model.nextId;
    // The order in which LanceDB numbers the new rows of a merge is that of its join.
    sameRowIds &&= !/^(merge|upsert)/.test(text);
    if (judge.faults.length === 0) await judge.checkRows();
    if (judge.faults.length > 0 || !stableRowIds) return;
    const [mine, other] = [await copy.lineage.read(copy), await twin.lineage.read(twin)];
    judge.same("versions", "versions of rows", mine.stamps, other.stamps);
    judge.same("row ids", "rows that changed their id", mine.moved.filter(() => handle === SERVED || other.moved.length === 0), []);
    if (sameRowIds) judge.same("row ids", "row ids", mine.rowIds, other.rowIds);
  }

  function restore() {
    const step = random.between(0, states.length - 1);
    const run = async (table, side) => {
      await table.checkout(side.lineage.versions[step]);
      await table.restore();
    };
    return { text: `restore step ${step}`, run, apply: () => Object.assign(model, structuredClone(states[step])), latest: true };
  }

  /** The main line must not notice. */
  async function writeBranch(handle) {
    const name = `ref${model.names++}`;
    const main = model.state();
    const changes = [model.append(3), model.update(model.nextId), model.delete(model.nextId)];
    changes.forEach(({ apply }) => apply());
    const right = judge.rightCells();
    Object.assign(model, main);
    await write(handle, { text: `branch ${name}`, run: async (table) => (await table.branches()).create(name), apply() {}, latest: true });
    for (const { text, run } of changes) {
      const onBranch = async (table, side) => {
        const branch = await (await table.branches()).checkout(name);
        await run(side === copy && handle === SERVED ? served(branch) : branch);
      };
      await write(handle, { text: `${text} on ${name}`, run: onBranch, apply() {} });
      if (judge.faults.length > 0) return;
    }
    await judge.compare("cells", `branch ${name}`, (side) => side.read(async (table) => storedCells(await (await table.branches()).checkout(name))), right);
  }

  const optimize = { text: "optimize", run: (table) => table.optimize(), apply() {}, latest: true };
  await write(1, model.createIndex(randomIndex(random, INDEX_TYPES[seed % INDEX_TYPES.length])));
  await write(2, model.createIndex());
  for (let step = 1; step <= STEPS && judge.faults.length === 0; step++) {
    const handle = alone ? SERVED : random.pick([SERVED, SERVED, SERVED, 1, 1, 2]);
    const kind = step === STEPS ? "optimize" : random.pick([...Array(15).fill("change"), "optimize", "index", "restore", "ref", "branch"]);
    if (kind === "optimize") {
      await judge.check();
      await write(1, optimize);
      if (judge.faults.length === 0) await judge.check();
    } else if (kind === "index") {
      await write(1, { ...model.createIndex(), latest: true });
    } else if (kind === "restore") {
      await write(handle, restore());
    } else if (kind === "ref") {
      const [name, branch] = [`ref${model.names++}`, random.chance(0.4)];
      await write(handle, { text: `${branch ? "branch" : "tag"} ${name}`, run: (table, side) => side.keep(table, name, branch), apply() {} });
    } else if (kind === "branch" && model.rows.size > 0) {
      await writeBranch(handle);
    } else {
      await write(handle, model.randomChange(handle === SERVED ? model.nextId : seen[handle]), true);
    }
  }
  await judge.checkRefs();
  for (const side of sides) {
    side.close();
    if (judge.faults.every(({ own }) => own)) await rm(`${side.folder}/${side.name}.lance`, { recursive: true });
  }
  const counts = ({ writes, refused }) => ({ writes, refused });
  const faults = judge.faults.map(({ kind, detail, own }) => ({ kind, detail, own }));
  return { seed, steps, faults, questions: judge.questions, policyCommits: 0, squire: counts(copy), lanceDb: counts(twin) };
}

for (let seed = Number(firstSeed); seed < Number(firstSeed) + Number(seeds); seed++) console.log(JSON.stringify(await history(seed)));
