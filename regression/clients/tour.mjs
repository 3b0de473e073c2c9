// ClientTourTest's tour, in mysql2.
import mysql from "mysql2/promise";

const { PORT, LOGIN, MYSQL_PWD, TABLE, VECTOR } = process.env;
const connection = await mysql.createConnection({
  host: "127.0.0.1",
  port: Number(PORT),
  user: LOGIN,
  password: MYSQL_PWD,
  database: "lance.default",
});
const print = ([rows], text) => console.log(rows.map(text).join(" "));

print(await connection.query("SHOW TABLES"), (row) => row.Tables_in_default);
print(
  await connection.execute("SELECT column_name AS name FROM information_schema.columns WHERE table_name = ?", [TABLE]),
  (row) => row.name,
);
await connection.query("CREATE INDEX i ON ?? (embedding) USING ANN PROPERTIES ('index_type'='IVF_FLAT')", [TABLE]);
print(await connection.query("SHOW INDEX FROM ??", [TABLE]), (row) => row.Key_name);
print(
  await connection.execute(
    "SELECT id, title FROM vector_search('table'=?, 'column'='embedding', 'query_vector'=?, 'top_k'=?) LIMIT ?",
    [`lance.default.${TABLE}`, JSON.parse(VECTOR), 5, 1],
  ),
  (row) => `${row.id} ${row.title}`,
);
await connection.end();
