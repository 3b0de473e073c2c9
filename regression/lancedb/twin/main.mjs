// The twin test's histories. It talks to its caller in lines of JSON: it is given { seed }, asks for each { sql } that it
// needs, and ends a history with { result }. Its arguments are Squire's warehouse and a folder for the twins.
import { rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { typeText } from "./columns.mjs";
import { Copy } from "./copy.mjs";
import { INDEX_TYPES, randomIndex } from "./indexes.mjs";
import { Judge } from "./judge.mjs";
import * as keepers from "./keepers.mjs";
import { Model } from "./model.mjs";
import { Random } from "./random.mjs";

const FORMATS = ["2.2", "2.1", "2.2", "2.0", "2.2", "legacy", "2.1", "2.2", "2.0", "2.2", "2.3"];
const HANDLES = 3;
const ROUNDS = 3;

const [warehouse, elsewhere] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const receive = async () => JSON.parse((await lines.next()).value ?? "null");

function sql(statement) {
  console.log(JSON.stringify({ sql: statement }));
  return receive();
}

/** @param control { name, keeper } to run the same history with another keeper in Squire's place */
async function history(seed, control) {
  const kept = !control;
  const random = new Random(seed);
  const format = FORMATS[seed % FORMATS.length];
  const stableRowIds = random.chance(0.5);
  const byPolicy = seed % 4 === 3;
  const model = new Model(random, format);
  const steps = [`format ${format}, stable row ids ${stableRowIds}, policy ${byPolicy}, ${model.columns.slice(6).map(typeText).join("; ")}`];
  const first = model.append(300);
  const options = { newTableDataStorageVersion: format, newTableEnableStableRowIds: String(stableRowIds) };
  const copy = await Copy.create(kept ? warehouse : elsewhere, kept ? `t${seed}` : `${control.name}${seed}`, options, first.data, HANDLES);
  const twin = await Copy.create(elsewhere, `twin${seed}${control?.name ?? ""}`, options, first.data, HANDLES);
  first.apply();
  const keeper = kept ? keepers.squire(copy, sql, new Random(-seed), byPolicy) : control.keeper(copy);
  const judge = new Judge(model, copy, twin, new Random(-seed));
  const complain = (complaints) => complaints.forEach((detail) => judge.faults.push({ kind: "statement", detail }));
  const seen = Array(HANDLES).fill(model.nextId);
  let diverged = false;

  async function write(handle, { text, run, apply }) {
    const [ours, theirs] = [await copy.write(handle, (table) => run(table, copy)), await twin.write(handle, (table) => run(table, twin))];
    steps.push(`handle ${handle}: ${text.slice(0, 160)}${ours && theirs ? " (both refuse)" : ""}`);
    if (!ours && !theirs) apply();
    else if (!ours || !theirs) judge.faults.push({ kind: "refusal", own: !ours, detail: `${text.slice(0, 60)}: ${(ours ?? theirs).slice(0, 300)}` });
    diverged ||= !ours !== !theirs;
    return !ours;
  }

  await write(0, model.createIndex(randomIndex(random, INDEX_TYPES[seed % INDEX_TYPES.length])));
  await write(1, model.createIndex());
  // A policy compacts only once sixteen small fragments have gathered.
  for (let fragment = 0; byPolicy && fragment < 16; fragment++) await write(2, model.append(1));
  // A control goes on after a fault, since the one that it is to reproduce may come later.
  for (let round = 0; round <= ROUNDS && !diverged && (!kept || judge.faults.every(({ own }) => own)); round++) {
    for (let count = random.between(3, 6); count > 0 && !diverged; count--) {
      // The handles are not equally busy, so one often sleeps through several rounds.
      const handle = random.pick([0, 0, 0, 1, 1, 2]);
      if (random.chance(0.12)) {
        const [name, branch] = [`ref${model.names++}`, random.chance(0.4)];
        await write(handle, { text: `${branch ? "branch" : "tag"} ${name}`, run: (table, side) => side.keep(table, name, branch), apply() {} });
      } else if (await write(handle, model.randomWrite(seen[handle]))) {
        seen[handle] = model.nextId;
      }
    }
    if (round < ROUNDS) {
      complain(await keeper.round());
      steps.push(keeper.optimized?.[round] === false ? "upkeep without OPTIMIZE" : "upkeep");
      await keepers.lanceDb(twin).round();
    } else {
      complain(await keeper.end());
      keeper.end = async () => [];
    }
    if (!diverged) await judge.check();
  }
  complain(await keeper.end());
  await judge.checkRefs();
  if (kept) await judge.checkSquire(sql);
  [copy, twin].forEach((side) => side.close());
  const counts = ({ writes, refused }) => ({ writes, refused });
  const policyCommits = (await keeper.committedByPolicy?.()) ?? 0;
  return { optimized: keeper.optimized, seed, steps, faults: judge.faults, questions: judge.questions, policyCommits, squire: counts(copy), lanceDb: counts(twin) };
}

/** Which rows an outdated index gets wrong depends on when it was last built, so for a filter the question is enough. */
const symptom = ({ kind, question, detail }) => (kind === "filter" ? question : detail);

for (let order; (order = await receive()); ) {
  const { seed } = order;
  const { optimized, ...result } = await history(seed);
  const controls = [
    { name: "alone", keeper: keepers.nobody },
    { name: "mirrored", keeper: (copy) => keepers.mirroring(copy, optimized) },
  ];
  // What goes wrong in the same way on a copy that Squire never touches is LanceDB's own.
  for (const control of controls) {
    if (result.faults.every(({ own }) => own)) break;
    const { faults } = await history(seed, control);
    const symptoms = new Set(faults.filter(({ own }) => !own).map(symptom));
    // Once LanceDB has made the rows wrong by itself, no filter can give the model's answer.
    const wrongRows = result.faults.some((fault) => !fault.own && fault.kind === "rows" && symptoms.has(symptom(fault)));
    result.faults.forEach((fault) => (fault.own ||= symptoms.has(symptom(fault)) || (wrongRows && fault.kind === "filter")));
  }
  if (result.faults.every(({ own }) => own)) {
    const others = [`twin${seed}`, ...controls.flatMap(({ name }) => [`${name}${seed}`, `twin${seed}${name}`])];
    const tables = [`${warehouse}/t${seed}`, ...others.map((name) => `${elsewhere}/${name}`)];
    await Promise.all(tables.map((table) => rm(`${table}.lance`, { recursive: true, force: true })));
  }
  console.log(JSON.stringify({ result: { ...result, faults: result.faults.map(({ kind, detail, own }) => ({ kind, detail, own })) } }));
}
