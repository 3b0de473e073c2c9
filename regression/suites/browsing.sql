-- Databases, tables, columns and nodes.

SHOW DATABASES FROM ${catalog};
-- | Database
-- | archive
-- | default
SHOW FULL TABLES LIKE 't%';
-- | Tables_in_default | Table_type
-- | tiny              | BASE TABLE
-- | types             | BASE TABLE
DESC items;
-- | Field     | Type         | Null | Key   | Default | Extra
-- | id        | bigint       | No   | false | NULL    |
-- | category  | text         | No   | false | NULL    |
-- | price     | double       | No   | false | NULL    |
-- | title     | text         | No   | false | NULL    |
-- | note      | text         | Yes  | false | NULL    |
-- | embedding | array<float> | No   | false | NULL    |
SHOW COLUMNS FROM orders FROM archive WHERE Field != 'id';
-- = rows 2

USE archive;
-- = ok
SELECT database(), current_catalog();
-- | database() | current_catalog()
-- | archive    | ${catalog}
DESC items;
-- = error 1051
DESC default.itmes;
-- = error 1051 did you mean 'items'
DESC `..`.items;
-- = error 1049
USE attic;
-- = error 1049
USE ${catalog};
-- = error 1049 is a catalog
USE ${catalog}.`default`;
-- = ok

REFRESH TABLE items;
-- = ok
REFRESH DATABASE archive;
-- = ok
REFRESH CATALOG ${catalog};
-- = ok
REFRESH TABLE absent;
-- = error 1051

SHOW BACKENDS;
-- = contains BACKEND, true
SHOW FRONTENDS;
-- = contains LEADER
SHOW PROCESSLIST;
-- = contains SHOW PROCESSLIST
KILL QUERY 4000000000;
-- = error 1094
