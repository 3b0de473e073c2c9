-- Joins, subqueries, WITH and set operations.

SELECT o.id, i.title FROM archive.orders o JOIN items i ON i.id = o.x + 10 ORDER BY 1 DESC LIMIT 1;
-- | id | title
-- | 2  | widget 12
SELECT count(*) c FROM history a, history b, archive.orders WHERE a.id < b.id AND orders.id = a.id;
-- | c
-- | 9
SELECT count(*) c FROM history CROSS JOIN archive.orders;
-- | c
-- | 15
SELECT count(*) c FROM history JOIN history FOR VERSION AS OF 1 old USING (id);
-- | c
-- | 3
-- A condition in ON decides partners, and one in WHERE decides rows.
SELECT count(*) c, count(o.id) p FROM history h LEFT JOIN archive.orders o ON o.id = h.id AND o.x > 0 AND h.x < 2;
-- | c | p
-- | 5 | 1
SELECT h.id FROM history h LEFT OUTER JOIN archive.orders o ON o.id = h.id WHERE o.id IS NULL AND h.id > 3;
-- | id
-- | 4
SELECT count(*) c, count(o.id) p FROM archive.orders o RIGHT JOIN history h ON o.id = h.id AND h.id > 1;
-- | c | p
-- | 5 | 1
SELECT count(*) c FROM history FULL JOIN archive.orders o ON o.id = history.id + 2 AND o.id > 0;
-- | c
-- | 7
SELECT * FROM history h FULL JOIN (SELECT 7 id, 'z' z) s USING (id) ORDER BY id DESC LIMIT 2;
-- | id | x    | y    | z
-- | 7  | NULL | NULL | z
-- | 4  | 4    | 4    | NULL
SELECT * FROM history NATURAL JOIN archive.orders ORDER BY id DESC LIMIT 1;
-- | id | x | y
-- | 2  | 2 | 2
SELECT count(*) c, count(b.id) p FROM history h LEFT JOIN (archive.orders a JOIN archive.orders b ON a.id = b.id + 1) ON h.id = a.id;
-- | c | p
-- | 5 | 2
SELECT count(*) c FROM types a JOIN types b ON a.n <=> b.n;
-- | c
-- | 5
SELECT count(*) c FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]", "top_k"="5") s JOIN items i USING (id) WHERE abs(pow(l2_distance(i.embedding, '[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]'), 2) - s._distance) < 0.0001;
-- | c
-- | 5
EXPLAIN SELECT i.title FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]", "top_k"="5") s JOIN items i USING (id) WHERE i.price < 9 AND reverse(i.title) > '1';
-- = contains Vector search
EXPLAIN SELECT i.title FROM history h JOIN items i USING (id) WHERE i.price < 9;
-- = contains `price` < 9.0
EXPLAIN SELECT i.title FROM history h JOIN items i USING (id) WHERE i.price < 9;
-- = contains HASH_JOIN (INNER)
EXPLAIN SELECT max(title) FROM items WHERE price < 9;
-- = lacks embedding
EXPLAIN SELECT id FROM items WHERE price < 9 ORDER BY id LIMIT 1;
-- = lacks Engine

SELECT count(*) c FROM items WHERE id IN (SELECT n FROM types);
-- | c
-- | 4
SELECT count(*) c FROM items WHERE id NOT IN (SELECT n FROM types);
-- | c
-- | 0
SELECT id FROM history h WHERE NOT EXISTS (SELECT * FROM archive.orders WHERE id = h.id - 1) ORDER BY id;
-- | id
-- | 0
-- | 4
SELECT id, (SELECT max(x) FROM history b WHERE b.id < a.id) m FROM history a ORDER BY id LIMIT 2;
-- | id | m
-- | 0  | NULL
-- | 1  | 0
SELECT (SELECT max(id) FROM history) BETWEEN 1 AND 9 b, nullif((SELECT min(id) FROM history), 1) n;
-- | b | n
-- | 1 | 0
SELECT sum(k) s FROM (SELECT id FROM items ORDER BY id DESC LIMIT 2) t (k);
-- | s
-- | 4093
WITH c AS (SELECT category, count(*) n FROM items GROUP BY 1), top (n) AS (SELECT max(n) FROM c) SELECT count(*) k FROM c JOIN top USING (n);
-- | k
-- | 3
WITH history AS (SELECT id + 10 id FROM history) SELECT min(id) m FROM history;
-- | m
-- | 10

SELECT id FROM history UNION SELECT id + 3 FROM archive.orders ORDER BY id DESC LIMIT 2;
-- | id
-- | 5
-- | 4
SELECT id FROM history UNION ALL SELECT id FROM history;
-- = rows 10
(SELECT id FROM history ORDER BY id DESC LIMIT 1) UNION ALL (SELECT 'x') ORDER BY 1;
-- | id
-- | 4
-- | x
SELECT id FROM history EXCEPT SELECT id FROM archive.orders ORDER BY 1;
-- | id
-- | 3
-- | 4
SELECT 9 n UNION SELECT id FROM history INTERSECT SELECT 1.0 ORDER BY n;
-- | n
-- | 1.0
-- | 9.0
SELECT count(*) c FROM lance_index_entries("table"="${catalog}.default.items") e RIGHT JOIN history ON e.DatasetVersion = id;
-- | c
-- | 5

SELECT id FROM history JOIN items ON true;
-- = error 1105 ambiguous
SELECT 1 FROM history JOIN history;
-- = error 1105 twice
SELECT 1 FROM history JOIN items USING (x);
-- = error 1105 both sides
SELECT 1 FROM history LEFT JOIN items;
-- = error 1105 needs ON
SELECT 1 FROM history JOIN absent;
-- = error 1051
SELECT (SELECT id FROM history);
-- = error 1105 More than one row
SELECT 1 IN (SELECT id, x FROM history);
-- = error 1105 one column
SELECT 1 UNION SELECT 1, 2;
-- = error 1105 same number of columns
WITH RECURSIVE r AS (SELECT 1) SELECT 1;
-- = error 1105 not supported
