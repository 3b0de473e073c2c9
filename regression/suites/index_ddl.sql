-- Each type of index is created, repeated, replaced and dropped. Names ignore case and keep their spelling.

DROP INDEX IF EXISTS Cheap ON items;
-- = ok
CREATE INDEX Cheap ON items (Price) USING BTREE COMMENT 'for ranges';
-- = ok
EXPLAIN SELECT id FROM items WHERE price < 1;
-- = contains index=Cheap
CREATE INDEX CHEAP ON items (price) USING BTREE;
-- = error 5100
CREATE INDEX IF NOT EXISTS cheap ON items (price) USING BTREE;
-- = ok
CREATE INDEX IF NOT EXISTS cheap ON items (title) USING BTREE;
-- = error 5100
CREATE INDEX IF NOT EXISTS cheap ON items (price) USING BITMAP;
-- = error 5100
create index if not exists kinds on items (category) using bitmap;
-- = ok
CREATE INDEX looks ON items (embedding) USING ANN
PROPERTIES ("INDEX_TYPE"="Ivf_Pq", "Metric"="L2", "num_partitions"="2", "num_sub_vectors"="2", "num_bits"="8");
-- = ok
SHOW KEYS FROM `${catalog}`.default.items;
-- | Table | Non_unique | Key_name | Seq_in_index | Column_name | Collation | Cardinality | Sub_part | Packed | Null | Index_type | Comment | Properties
-- | items | 1 | Cheap | 1 | price     | | | | | | BTree  | | {}
-- | items | 1 | kinds | 1 | category  | | | | | | Bitmap | | {}
-- | items | 1 | looks | 1 | embedding | | | | | | IVF_PQ | | *
SELECT e.IndexName, TableName FROM lance_index_entries("table"="${catalog}.default.items") e WHERE IndexName != 'kinds' ORDER BY DatasetVersion DESC LIMIT 5;
-- | IndexName | TableName
-- | looks     | items
-- | Cheap     | items
SELECT * FROM lance_index_entries("table"="${catalog}.default.items") WHERE IndexName = 'other';
-- = rows 0
SELECT IndexNam FROM lance_index_entries("table"="${catalog}.default.items") LIMIT 0;
-- = error 1105 did you mean 'IndexName'
SELECT * FROM lance_index_entries("table"="default.items");
-- = rows 3

-- The same definition: partitions never count, and the metric only if it is stated.
CREATE INDEX IF NOT EXISTS looks ON items (embedding) USING ANN PROPERTIES ("num_partitions"="5", "num_sub_vectors"="2");
-- = ok
CREATE INDEX IF NOT EXISTS looks ON items (embedding) USING ANN PROPERTIES ("num_partitions"="2", "num_sub_vectors"="4");
-- = error 5100
CREATE OR REPLACE INDEX LOOKS ON items (embedding) USING ANN
PROPERTIES ("metric"="cosine", "num_partitions"="1", "num_sub_vectors"="1");
-- = ok
CREATE INDEX IF NOT EXISTS looks ON items (embedding) USING ANN PROPERTIES ("num_sub_vectors"="1");
-- = ok
CREATE INDEX IF NOT EXISTS looks ON items (embedding) USING ANN PROPERTIES ("num_sub_vectors"="1", "metric"="l2");
-- = error 5100
SHOW INDEX FROM items WHERE Column_name = 'embedding';
-- = contains looks
-- = contains "metric_type":"COSINE"

-- A replacement may change column and type, and creates what is missing.
CREATE OR REPLACE INDEX kinds ON items (note) USING BTREE;
-- = ok
SHOW INDEX FROM items WHERE Key_name = 'kinds' AND Column_name = 'note' AND Index_type = 'BTree';
-- = rows 1
CREATE OR REPLACE INDEX sixteen_letters_sixteen_letters_sixteen_letters_sixteen_letters_ ON items (id) USING BTREE;
-- = ok
CREATE INDEX `rank; --` ON types (META.Rank) USING BTREE;
-- = ok
SHOW INDEX FROM types;
-- = contains rank; --, 1, meta.rank

DROP INDEX cHEAP ON items;
-- = ok
DROP INDEX Cheap ON items;
-- = error 5100
DROP INDEX IF EXISTS kinds ON items;
-- = ok
DROP INDEX looks ON ${catalog}.default.items;
-- = ok
DROP INDEX sixteen_letters_sixteen_letters_sixteen_letters_sixteen_letters_ ON items;
-- = ok
SELECT count(*) FROM lance_index_entries("table"="${catalog}.default.items");
-- | count(*)
-- | 0
SELECT id FROM items;
-- = rows 2048
