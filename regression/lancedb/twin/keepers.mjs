// Who compacts and cleans up a copy. None keeps any old version. A round returns its complaints.
import { setTimeout as pause } from "node:timers/promises";

const IN_THE_WAY = 5106;

export const nobody = () => ({ round: async () => [], end: async () => [] });

/** LanceDB's optimize() without a clean-up, in just the rounds in which Squire ran OPTIMIZE. */
export const mirroring = (copy, optimized) => {
  let round = 0;
  return { round: async () => (optimized[round++] ? lanceDb(copy, new Date(0)).round() : []), end: async () => [] };
};

export const lanceDb = (copy, cleanupOlderThan) => ({
  async round() {
    const table = await copy.open();
    // It fails on an old tag, after the compaction, and on some tables altogether.
    await table.optimize({ cleanupOlderThan: cleanupOlderThan ?? new Date() }).catch(() => {});
    table.close();
    return [];
  },
  end: async () => [],
});

/** @param sql runs a statement, and gives { code, message, rows } */
export function squire(copy, sql, random, byPolicy) {
  const table = `lance.default.${copy.name}`;
  const jobs = async (condition) => (await sql(`SHOW LANCE INDEX JOBS WHERE TableName = '${copy.name}' AND ${condition}`)).rows;
  const idle = async () => {
    while ((await jobs("State IN ('PENDING', 'RUNNING', 'UNKNOWN')")).length > 0) await pause(50);
  };
  async function run(...statements) {
    const complaints = [];
    for (const statement of statements) {
      let answer;
      while ((answer = await sql(statement)).code === IN_THE_WAY) await pause(50);
      if (answer.code !== 0) complaints.push(`${statement}: ${answer.code} ${answer.message}`);
    }
    return complaints;
  }
  const optimize = `OPTIMIZE ${table}`;
  const vacuum = `VACUUM ${table} RETAIN 0 HOURS FORCE`;
  const inParts = `${optimize} WITH (target_rows_per_fragment = 120)`;
  let set = false;
  const optimized = [];
  return {
    optimized,
    async round() {
      if (!byPolicy) {
        const statements = random.pick([[optimize, vacuum], [optimize, vacuum], [inParts, vacuum], [vacuum, vacuum], [optimize]]);
        optimized.push(statements[0] !== vacuum);
        return run(...statements);
      }
      optimized.push(!set);
      if (set) return [];
      set = true;
      // From its first job on, the policy works while the history goes on. It may also stand back, and then starts none.
      const complaints = await run(`ALTER TABLE ${table} SET UPKEEP ('compact'='true', 'retain'='0s', 'max_lag'='1s') FORCE`);
      const status = `SELECT STATUS FROM information_schema.lance_tables WHERE TABLE_SCHEMA = 'default' AND TABLE_NAME = '${copy.name}'`;
      for (let looks = 0; looks < 100 && (await jobs("JobId > 0")).length === 0; looks++) {
        if (looks % 10 === 0 && (await sql(status)).rows[0]?.STATUS === "standing_back") break;
        await pause(50);
      }
      return complaints;
    },
    async end() {
      if (!byPolicy) return [];
      const complaints = await run(`ALTER TABLE ${table} UNSET UPKEEP`);
      await idle();
      return [...complaints, ...(await run(optimize, vacuum))];
    },
    committedByPolicy: async () => (byPolicy ? (await jobs("State = 'COMMITTED' AND Creator LIKE '(%'")).length : 0),
  };
}
