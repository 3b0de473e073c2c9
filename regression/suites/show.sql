-- What MySQL's tools ask of a server, and of a table with a primary key.

CREATE TABLE events (status INT, id BIGINT, tags ARRAY<STRING>, at TIMESTAMP(6), ok BOOLEAN, PRIMARY KEY (id, status));
-- = ok
INSERT INTO events VALUES (1, 1, ['a b'], '2024-01-02 03:04:05', TRUE), (2, 1, ['c'], NULL, NULL);
-- = ok
SELECT status storage FROM events WHERE status = 2;
-- | storage
-- | 2

CREATE INDEX ON events (tags);
-- = ok
EXPLAIN SELECT id FROM events WHERE array_has_any(tags, ['c']);
-- = contains Filter (index=tags_idx)

SHOW CREATE TABLE events;
-- = contains PRIMARY KEY (`id`,`status`)
SHOW FULL COLUMNS FROM events;
-- | Field  | Type         | Collation   | Null | Key | Default | Extra | Privileges | Comment
-- | status | int          | NULL        | NO   | PRI | NULL    |       | select     |
-- | id     | bigint       | NULL        | NO   | PRI | NULL    |       | select     |
-- | tags   | text         | utf8mb4_bin | YES  |     | NULL    |       | select     |
-- | at     | timestamp(6) | NULL        | YES  |     | NULL    |       | select     |
-- | ok     | tinyint(1)   | NULL        | YES  |     | NULL    |       | select     |
SHOW COLUMNS FROM events WHERE `Key` = 'true';
-- = rows 2
SHOW KEYS FROM events WHERE Key_name = 'PRIMARY' AND Non_unique = 0;
-- = rows 2
SELECT COLUMN_NAME FROM information_schema.key_column_usage WHERE TABLE_NAME = 'events' ORDER BY ORDINAL_POSITION;
-- | COLUMN_NAME
-- | id
-- | status
SELECT CONSTRAINT_TYPE FROM information_schema.table_constraints WHERE TABLE_NAME = 'events';
-- | CONSTRAINT_TYPE
-- | PRIMARY KEY

SHOW TABLE STATUS WHERE Name = 'events' AND `Rows` = 2 AND Data_length > 0 AND Update_time > '2024';
-- = rows 1
SHOW TABLE STATUS FROM `${catalog}.archive` LIKE 'ord%';
-- = contains orders, lance
SHOW CREATE DATABASE archive;
-- = contains CREATE DATABASE `archive`
SHOW CREATE DATABASE attic;
-- = error 1049
SHOW GLOBAL STATUS WHERE Variable_name IN ('Questions', 'Threads_connected', 'Threads_running') AND Value > 0;
-- = rows 3
SHOW ENGINES;
-- = contains Lance, DEFAULT
SHOW CHARACTER SET LIKE 'utf8%';
-- = contains utf8mb4
SHOW PRIVILEGES;
-- = contains LOAD_PRIV
SHOW GRANTS FOR CURRENT_USER();
-- = contains root
SHOW PROCEDURE STATUS WHERE Db = 'default';
-- = rows 0
SHOW TRIGGERS FROM archive;
-- = rows 0

CREATE OR REPLACE INDEX tags_idx ON events (tags) USING INVERTED;
-- = ok
EXPLAIN SELECT id FROM events WHERE array_has_any(tags, ['c']);
-- = contains 'tags_idx' serves only text searches; for this filter add an index USING LABEL_LIST

CREATE USER ${catalog}_user;
-- = ok
GRANT SELECT ON archive.`ord_%` TO ${catalog}_user;
-- = error 1105 not a pattern
GRANT SELECT ON `arch*`.* TO ${catalog}_user;
-- = error 1105 not a pattern
GRANT SELECT ON `${catalog}.archive`.* TO ${catalog}_user;
-- = ok
SHOW GRANTS FOR ${catalog}_user;
-- = contains NULL, ${catalog}.archive: Select_priv
DROP USER ${catalog}_user;
-- = ok

-- A database of the current catalog comes before one of another catalog with the same spelling.
SHOW TABLES FROM `${catalog}.archive`;
-- = contains orders
CREATE DATABASE ${catalog}.`${catalog}.archive`;
-- = ok
SHOW TABLES FROM `${catalog}.archive`;
-- = rows 0
