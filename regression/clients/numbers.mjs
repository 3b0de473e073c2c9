// Prints what mysql2 makes of a query's rows, in the text protocol and then in the binary one.
import mysql from "mysql2/promise";

const [port, sql] = process.argv.slice(2);
const connection = await mysql.createConnection({
  host: "127.0.0.1",
  port: Number(port),
  user: "root",
  database: "lance.default",
  rowsAsArray: true,
});
for (const [rows] of [await connection.query(sql), await connection.execute(sql)]) {
  console.log(rows.join(" "));
}
await connection.end();
