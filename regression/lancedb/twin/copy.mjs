// One copy of a table, with the handles that stay open on it.
import { createHash } from "node:crypto";
import { lancedb } from "./lancedb.mjs";

const ATTEMPTS = 6;
const ALL = 1_000_000;

const idsOf = async (query) => (await query.select(["id"]).limit(ALL).toArray()).map(({ id }) => id).sort((a, b) => a - b);

/** Of a version's rows, whatever its columns are. */
async function digest(table) {
  const rows = (await table.query().limit(ALL).toArray()).map((row) => JSON.stringify(row, (_, part) => (typeof part === "bigint" ? `${part}` : part)));
  return createHash("sha1").update(rows.sort().join()).digest("hex");
}

export class Copy {
  writes = 0;
  refused = 0;
  kept = new Map();

  /** @param creator the connection that makes the table, if not a direct one */
  static async create(folder, name, storageOptions, data, handles, creator) {
    const copy = new Copy();
    Object.assign(copy, { folder, name });
    (await (creator ?? (await lancedb.connect(folder, { storageOptions }))).createTable(name, data)).close();
    copy.handles = await Promise.all(Array.from({ length: handles }, () => copy.open()));
    return copy;
  }

  /** With caches of its own, as in another program. */
  async open() {
    return (await lancedb.connect(this.folder)).openTable(this.name);
  }

  /** As an application does: after an error it goes to the latest version and tries again. Returns the last error, if none succeeds. */
  async write(handle, run) {
    const table = this.handles[handle];
    let failure;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        await run(table);
        this.writes++;
        this.refused += Math.min(attempt, 1);
        return undefined;
      } catch (error) {
        if (String(error) === failure) break;
        failure = String(error);
        await table.checkoutLatest();
      }
    }
    return failure;
  }

  /** Answers from the latest version, or with the error as text. With no retention, a policy can remove a version while it is read. */
  async read(ask) {
    for (let attempt = 1; ; attempt++) {
      try {
        this.reader ??= await this.open();
        return await ask(this.reader);
      } catch (error) {
        this.forget();
        if (attempt === 3 || !/not found/i.test(error)) return String(error);
      }
    }
  }

  /** The next read opens the table anew. */
  forget() {
    this.reader?.close();
    this.reader = undefined;
  }

  rows() {
    return this.read((table) => table.query().limit(ALL).toArray());
  }

  indexNames() {
    return this.read(async (table) => (await table.listIndices()).map(({ name }) => name).sort());
  }

  filter(where) {
    return this.read((table) => idsOf(table.query().where(where)));
  }

  search({ text, phrase, operator }) {
    const query = phrase ? new lancedb.PhraseQuery(phrase, "body") : new lancedb.MatchQuery(text, "body", { operator });
    return this.read((table) => idsOf(table.query().fullTextSearch(query)));
  }

  /** How many of twenty hits are different rows. */
  distinctNeighbours(vector, distanceType) {
    return this.read(async (table) => {
      const hits = await table.vectorSearch(vector).column("v").distanceType(distanceType).nprobes(100).select(["id"]).limit(20).toArray();
      return [new Set(hits.map(({ id }) => id)).size];
    });
  }

  /** Tags or branches a handle's own version, and remembers what that holds. */
  async keep(table, name, branch) {
    const version = await table.version();
    await (branch ? (await table.branches()).create(name, undefined, version) : (await table.tags()).create(name, version));
    const read = async () => {
      const fresh = await this.open();
      return digest(branch ? await (await fresh.branches()).checkout(name) : (await fresh.checkout(name), fresh));
    };
    const attempt = () => read().catch(String);
    this.kept.set(name, { attempt, held: await attempt() });
  }

  /** The tags and branches that no longer hold what they held. */
  async changedRefs() {
    const changed = [];
    for (const [name, { attempt, held }] of this.kept) {
      const now = await attempt();
      if (now !== held) changed.push(`${name}: ${now}`);
    }
    return changed;
  }

  close() {
    this.forget();
    this.handles.forEach((table) => table.close());
  }
}
