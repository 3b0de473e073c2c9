// ClientWritesTest's writes, in mysql2. It prints the error of a value that does not fit.
import assert from "node:assert/strict";
import mysql from "mysql2/promise";

const { PORT, TABLE, CREATE, INSERT } = process.env;
const connection = await mysql.createConnection({
  host: "127.0.0.1",
  port: Number(PORT),
  user: "root",
  database: "lance.default",
  timezone: "Z",
  supportBigNumbers: true,
});
const time = new Date("2024-02-29T23:59:58.123Z");
const values = [
  1, -128, 65535, -2147483648, "9223372036854775807", "18446744073709551615", 1.5, 0.1, "-12345678.90", `${"9".repeat(45)}.5`,
  "it's \\ 😀", Buffer.from("\0é'"), Buffer.from([0xff, 0x27]), { a: [1, null] }, new Date("2024-02-29Z"), "23:59:58.123000", time, time,
  "[0.5, -2]", '["a", null]', '{"a":1, "b":"x"}', '{"k":2}',
];
// Without a prepared statement, mysql2 would spell an object as assignments.
const spelled = values.map((value) => (value.constructor === Object ? JSON.stringify(value) : value));

await connection.query("SET time_zone = '+00:00'");
await connection.query(CREATE);
await connection.query(INSERT);
const insert = `INSERT INTO ${TABLE} VALUES (?${", ?".repeat(values.length)})`;
assert.equal((await connection.execute(insert, [2, true, ...values.slice(1)]))[0].affectedRows, 1);
const batch = [[3, ...spelled], [4, ...spelled], [5, ...values.map(() => null)]];
assert.equal((await connection.query("INSERT INTO ?? VALUES ?", [TABLE, batch]))[0].affectedRows, 3);

for (const way of ["query", "execute"]) {
  const [rows] = await connection[way]({ sql: `SELECT * FROM ${TABLE} ORDER BY id`, rowsAsArray: true });
  assert.deepEqual(rows.at(-1), batch.at(-1));
  const plain = (row) => row.map((value) => (/^[[{]/.test(value) && typeof value === "string" ? JSON.parse(value) : value));
  const expected = plain(values);
  for (const [, ...row] of rows.slice(0, -1)) assert.deepEqual(plain(row).with(15, row[15].padEnd(15, "0")), expected);
}
console.log(await connection.execute(`INSERT INTO ${TABLE} (id, tiny) VALUES (?, ?)`, [6, 128]).catch((error) => error.message));
await connection.end();
