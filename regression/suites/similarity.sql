-- A stored row as the query, and joins that search once for each row.

CREATE TABLE places (id BIGINT, name TEXT, v VECTOR(2));
-- = ok
INSERT INTO places VALUES (1, 'north gate', [0, 9]), (2, 'north tower', [1, 8]), (3, 'east gate', [9, 0]), (4, 'east wall', [7, 1]), (5, 'lost', NULL), (6, NULL, [0, 0]);
-- = ok

SELECT id FROM vector_search("table"="places", "query_vector"=(SELECT v FROM places WHERE id = 3), "top_k"="2");
-- | id
-- | 3
-- | 4
WITH places AS (SELECT [1.0, 8.0] AS v) SELECT id FROM vector_search("table"="${catalog}.default.places", "query_vector"=(SELECT v FROM places), "top_k"="1");
-- | id
-- | 2
SELECT id FROM full_text_search("table"="places", "column"="name", "query"=(SELECT name FROM places WHERE id = 4), "operator"="and");
-- | id
-- | 4
SELECT id FROM vector_search("table"="places", "query_vector"=(SELECT v FROM places WHERE id = 99));
-- = error 1105 found no row
SELECT id FROM vector_search("table"="places", "query_vector"=(SELECT v FROM places WHERE id = 5));
-- = error 1105 gave NULL
SELECT id FROM vector_search("table"="places", "query_vector"=(SELECT v FROM places));
-- = error 1105 more than one row
SELECT id FROM vector_search("table"="places", "query_vector"=(SELECT id, v FROM places LIMIT 1));
-- = error 1105 select one
EXPLAIN SELECT id FROM places ORDER BY v <-> (SELECT v FROM places WHERE id = 3) LIMIT 2;
-- = contains Vector search
SELECT id FROM places ORDER BY v <-> (SELECT v FROM places WHERE id = 3) LIMIT 2;
-- | id
-- | 3
-- | 4
SELECT id FROM places p WHERE id < 5 ORDER BY v <-> (SELECT v FROM places WHERE id = 5 - p.id), id LIMIT 1;
-- | id
-- | 1

SELECT q.id, q.name, s.id, s._distance FROM places q, LATERAL vector_search("table"="places", "query_vector"=q.v, "top_k"="2") s
WHERE s.id != q.id AND q.id < 6 ORDER BY q.id;
-- | id | name | id | _distance
-- | 1 | north gate | 2 | 2
-- | 2 | north tower | 1 | 2
-- | 3 | east gate | 4 | 5
-- | 4 | east wall | 3 | 5
SELECT * FROM places q JOIN vector_search("table"="places", "query_vector"=q.v, "top_k"="1", "filter"="id > 1") s ON true WHERE q.id = 1;
-- | id | name | v | id | name | v | _distance
-- | 1 | north gate | [0, 9] | 2 | north tower | [1, 8] | 2
-- A NULL vector has no hits, and nor has one of zeros under cosine.
SELECT q.id, s.id FROM places q LEFT JOIN LATERAL vector_search("table"="places", "query_vector"=q.v, "top_k"="1", "metric"="cosine") s ON s.id % 2 = 0
WHERE q.id > 2 ORDER BY q.id;
-- | id | id
-- | 3 | NULL
-- | 4 | 4
-- | 5 | NULL
-- | 6 | NULL
SELECT q.id, s.id FROM places q, LATERAL full_text_search("table"="places", "column"="name", "query"=q.name, "must_not"="gate") s WHERE q.name MATCH_ANY 'gate' ORDER BY q.id;
-- | id | id
-- | 1 | 2
-- | 3 | 4
SELECT q.id, MATCH (q.name) AGAINST ('wall') > 0 AS wall, s.id FROM places q,
LATERAL hybrid_search("table"="places", "query_vector"=q.v, "text_column"="name", "query"="tower", "top_k"="1") s WHERE q.id IN (3, 4) ORDER BY q.id;
-- | id | wall | id
-- | 3 | 0 | 2
-- | 4 | 1 | 2
WITH asked AS (SELECT 'a' AS label, [8, 0] AS v UNION ALL SELECT 'b', [0, 7])
SELECT label, near.id, next.id FROM asked,
LATERAL vector_search("table"="places", "query_vector"=asked.v, "top_k"="1") near,
LATERAL vector_search("table"="places", "query_vector"=near.v, "top_k"="1", "offset"="1", "filter"="upper(name) != 'NORTH GATE'") next ORDER BY label;
-- | label | id | id
-- | a | 3 | 4
-- | b | 2 | 4
SELECT count(*) FROM (SELECT * FROM places WHERE id > 9) q, LATERAL vector_search("table"="places", "query_vector"=q.v) s;
-- | count(*)
-- | 0

-- More rows than one batch, through an index: each finds itself.
CREATE INDEX nearby ON items (embedding) USING ANN PROPERTIES ("index_type"="IVF_FLAT", "num_partitions"="2");
-- = ok
WARM UP INDEX nearby ON items;
-- = ok
SELECT count(*) AS n, count(DISTINCT copy) AS copies FROM (SELECT id, title, embedding, copy FROM items, UNNEST([1, 2]) c(copy)) q,
LATERAL vector_search("table"="items", "query_vector"=q.embedding, "top_k"="1") s WHERE s.id = q.id AND s.title = q.title;
-- | n | copies
-- | 4096 | 2
EXPLAIN SELECT s.id FROM items q, LATERAL vector_search("table"="items", "query_vector"=q.embedding) s;
-- = contains index=nearby

SELECT s.id FROM places q, LATERAL vector_search("table"="items", "query_vector"=q.v) s;
-- = error 1105 has dimension
SELECT s.id FROM places q, LATERAL vector_search("table"="places", "query_vector"=q.v, "filter"=(id != q.id)) s;
-- = error 1105 is the same for every row
SELECT s.id FROM places q, LATERAL vector_search("table"="places", "query_vector"=q.w) s;
-- = error 1105 Unknown column 'q.w'
SELECT s.id FROM places q, LATERAL vector_search("table"="places", "query_vector"=q.v, "top_k"=q.id) s;
-- = error 1105 must be a constant

-- The left side's values come through as they are, whatever their types.
SELECT count(*) AS differing FROM (
  SELECT q.* FROM types q, LATERAL vector_search("table"="tiny", "query_vector"=[q.id, 1, 1, 1, 1, 1, 1, 1], "top_k"="1") s
  EXCEPT SELECT * FROM types) d;
-- | differing
-- | 0
SELECT q.id, q.pair, q.meta, q.cost, s.`Odd Name` FROM types q,
LATERAL full_text_search("table"="types", "column"="Odd Name", "query"=q.`Odd Name`, "operator"="and") s WHERE q.id = 2;
-- | id | pair | meta | cost | Odd Name
-- | 2 | [2, 3] | {"rank":20} | 2.50 | 50%
