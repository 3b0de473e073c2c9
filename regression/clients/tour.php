<?php
// ClientTourTest's tour, in mysqli.
$db = new mysqli('127.0.0.1', getenv('LOGIN'), getenv('MYSQL_PWD'), 'lance.default', (int) getenv('PORT'));
$db->set_charset('utf8mb4');
$table = getenv('TABLE');
$show = fn($statement, $column) => print(implode(' ', array_column($db->query($statement)->fetch_all(), $column)) . "\n");

$show('SHOW TABLES', 0);
$show("DESC $table", 0);
$db->query("CREATE INDEX i ON $table (embedding) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
$show("SHOW INDEX FROM $table", 2);

$search = $db->prepare("SELECT id, title FROM vector_search('table'=?, 'column'='embedding', 'query_vector'=?, 'top_k'=?)");
[$name, $vector, $count] = ["lance.default.$table", getenv('VECTOR'), 1];
$search->bind_param('ssi', $name, $vector, $count);
$search->execute();
$search->bind_result($id, $title);
$search->fetch();

// Bound before the execution, a result takes its columns from the preparation.
$search->free_result();
$lookup = $db->prepare("SELECT title FROM $table WHERE id = ?");
$lookup->bind_param('i', $id);
$lookup->bind_result($found);
$lookup->execute();
$lookup->fetch();
echo $found === $title ? "$id $found\n" : "$found is not $title\n";
