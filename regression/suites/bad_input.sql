-- Each mistake gets a clear error before any job exists.

CREATE INDEX i ON tiny (v) USING ANN PROPERTIES ("num_partitions"="1", "num_sub_vectors"="2");
-- = error 5100 256
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("num_sub_vectors"="5");
-- = error 5100 divide
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("num_partitons"="4");
-- = error 5100 did you mean 'num_partitions'
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("metric"="l2", "METRIC"="dot");
-- = error 5100
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("index_type"="IVF_FLAT", "num_sub_vectors"="2");
-- = error 5100
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("num_partitions"="5000");
-- = error 5100 4096
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("num_sub_vectors"="512");
-- = error 5100 256
CREATE INDEX i ON items (id) USING BTREE PROPERTIES ("metric"="l2");
-- = error 5100 metric
CREATE INDEX i ON items (id) USING BTRE;
-- = error 5100 BTREE
CREATE INDEX i ON items (colour) USING BTREE;
-- = error 5100 colour
CREATE INDEX i ON items (id, price) USING BTREE;
-- = error 5100
CREATE INDEX i ON items (embedding) USING BITMAP;
-- = error 5100
CREATE INDEX i ON items (title) USING ANN;
-- = error 5100
CREATE INDEX `` ON items (id) USING BTREE;
-- = error 5100 1 to 64
CREATE INDEX sixteen_letters_sixteen_letters_sixteen_letters_sixteen_letters_x ON items (id) USING BTREE;
-- = error 5100 1 to 64
CREATE INDEX __Lance_x ON items (id) USING BTREE;
-- = error 5100 belong to Lance
DROP INDEX IF EXISTS __lance_mem_wal ON items;
-- = error 5100 belong to Lance
CREATE INDEX i ON absent (id) USING BTREE;
-- = error 1051
ALTER TABLE items ADD INDEX i (id) USING BITMAP;
-- = error 1105 use CREATE INDEX
ALTER TABLE items DROP INDEX i;
-- = error 1105 DROP INDEX name ON

-- The gate comes after the definition and before existence.
ADMIN SET FRONTEND CONFIG ("enable_lance_index_mutation"="false");
-- = ok
ADMIN SHOW FRONTEND CONFIG LIKE 'enable\_lance%';
-- | Key                         | Value | Type | IsMutable | MasterOnly | Comment
-- | enable_lance_index_mutation | false | *    | true      | *          | *
CREATE INDEX i ON items (id) USING BTREE;
-- = error 5102
DROP INDEX IF EXISTS i ON items;
-- = error 5102
CREATE INDEX i ON items (embedding) USING ANN PROPERTIES ("metric"="jaccard");
-- = error 5100 metric
ADMIN SET FRONTEND CONFIG ("enable_lance_index_mutation"="true");
-- = ok

-- A warehouse that cannot be read.
CREATE CATALOG ${catalog}_b PROPERTIES ("type"="lance", "warehouse"="${warehouse}/gone", "test_connection"="true"${storage});
-- = error 1105 ${warehouse}/gone
CREATE CATALOG ${catalog}_b PROPERTIES ("type"="lance", "warehouse"="${warehouse}/gone"${storage});
-- = ok
SHOW TABLES FROM ${catalog}_b.default;
-- = error 1105 ${warehouse}/gone
CREATE INDEX i ON ${catalog}_b.default.items (id) USING BTREE;
-- = error 5108 ${warehouse}/gone
DROP CATALOG ${catalog}_b;
-- = ok

SHOW LANCE INDEX JOBS WHERE CatalogName LIKE '${catalog}%';
-- = rows 0
SHOW INDEX FROM items;
-- = rows 0
