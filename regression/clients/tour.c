/* ClientTourTest's tour, in the C API. */
#include <mysql.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static MYSQL *connection;

static void require(int ok, const char *problem) {
  if (!ok) {
    fprintf(stderr, "%s\n", problem);
    exit(1);
  }
}

/* Runs a statement about the table, and prints one column of its rows, if it has any. */
static void show(const char *statement, int column) {
  char text[512];
  snprintf(text, sizeof text, statement, getenv("TABLE"));
  int failed = mysql_query(connection, text);
  require(!failed, mysql_error(connection));
  MYSQL_RES *result = mysql_store_result(connection);
  if (result) {
    const char *gap = "";
    for (MYSQL_ROW row; (row = mysql_fetch_row(result)); gap = " ") printf("%s%s", gap, row[column]);
    puts("");
    mysql_free_result(result);
  }
}

int main(void) {
  connection = mysql_init(NULL);
  MYSQL *open = mysql_real_connect(
      connection, "127.0.0.1", getenv("LOGIN"), getenv("MYSQL_PWD"), "lance.default", atoi(getenv("PORT")), NULL, 0);
  require(open != NULL, mysql_error(connection));
  show("SHOW TABLES", 0);
  show("DESC %s", 0);
  show("CREATE INDEX i ON %s (embedding) USING ANN PROPERTIES ('index_type'='IVF_FLAT')", 0);
  show("SHOW INDEX FROM %s", 2);

  char text[512], title[64];
  long long id;
  int count = 1;
  snprintf(text, sizeof text, "SELECT id, title FROM %s ORDER BY embedding <-> ? LIMIT ?", getenv("TABLE"));
  MYSQL_BIND parameters[] = {
      {.buffer_type = MYSQL_TYPE_STRING, .buffer = getenv("VECTOR"), .buffer_length = strlen(getenv("VECTOR"))},
      {.buffer_type = MYSQL_TYPE_LONG, .buffer = &count}};
  MYSQL_BIND columns[] = {
      {.buffer_type = MYSQL_TYPE_LONGLONG, .buffer = &id},
      {.buffer_type = MYSQL_TYPE_STRING, .buffer = title, .buffer_length = sizeof title}};
  MYSQL_STMT *search = mysql_stmt_init(connection);
  /* The result is bound before the execution, which takes its columns from the preparation. */
  int failed = mysql_stmt_prepare(search, text, strlen(text)) || mysql_stmt_bind_param(search, parameters) ||
               mysql_stmt_bind_result(search, columns) || mysql_stmt_execute(search) || mysql_stmt_fetch(search);
  require(!failed, mysql_stmt_error(search));
  printf("%lld %s\n", id, title);

  /* The same row comes through a cursor. */
  long long streamed = id;
  unsigned long cursor = CURSOR_TYPE_READ_ONLY;
  id = -1;
  failed = mysql_stmt_free_result(search) || mysql_stmt_attr_set(search, STMT_ATTR_CURSOR_TYPE, &cursor) ||
           mysql_stmt_execute(search) || mysql_stmt_fetch(search);
  require(!failed, mysql_stmt_error(search));
  require(id == streamed && mysql_stmt_fetch(search) == MYSQL_NO_DATA, "the cursor gave other rows");
  mysql_stmt_close(search);
  mysql_close(connection);
}
