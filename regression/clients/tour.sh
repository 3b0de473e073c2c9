#!/usr/bin/env bash
# ClientTourTest's tour, in the mariadb shell.
set -euo pipefail

run() {
  mariadb --no-defaults --host=127.0.0.1 --port="$PORT" --user="$LOGIN" --database=lance.default \
    --batch --skip-column-names --execute="$1"
}

run "SHOW TABLES"
run "DESC $TABLE" | cut -f1 | paste -sd' ' -
run "CREATE INDEX i ON $TABLE (embedding) USING ANN PROPERTIES ('index_type'='IVF_FLAT'); SHOW INDEX FROM $TABLE" | cut -f3
# A shell cannot use the binary protocol, so it prepares in SQL.
run "PREPARE search FROM \"SELECT id, title FROM vector_search('table'=?, 'column'='embedding', 'query_vector'=?, 'top_k'=?)\";
  SET @vector = '$VECTOR', @k = 1;
  EXECUTE search USING 'lance.default.$TABLE', @vector, @k;
  DEALLOCATE PREPARE search" | tr '\t' ' '
