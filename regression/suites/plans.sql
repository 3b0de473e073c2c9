-- The whole plan of each access path and of each strategy of a search.

EXPLAIN SELECT id, title FROM items WHERE price < 9 ORDER BY id DESC LIMIT 3 OFFSET 1;
-- | Explain String
-- | Scan: version=1, fragments=2, rows=2048
-- | Filter (no index): (`price` >= CAST('-inf' AS DOUBLE) AND `price` < 9.0)
-- | Sort: id DESC
-- | Limit: 3, offset=1
-- | Columns: id, title
EXPLAIN SELECT meta FROM types WHERE id = 1;
-- | Explain String
-- | Scan: version=2, fragments=1, rows=5
-- | Filter (no index): `id` = 1
-- | Fetch: by row address
-- | Columns: meta
EXPLAIN SELECT id FROM items ORDER BY embedding <=> [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1] LIMIT 4;
-- | Explain String
-- | Scan: version=1, fragments=2, rows=2048
-- | Vector search (no index, exact): column=embedding, metric=cosine, top_k=4, offset=0
-- | Sort: _distance
-- | Limit: 4, offset=0
-- | Columns: id

CREATE INDEX by_id ON items (id) USING BTREE;
-- = ok
CREATE INDEX nearby ON items (embedding) USING IVF_FLAT PROPERTIES ("num_partitions"="2");
-- = ok
CREATE INDEX words ON items (title) USING INVERTED;
-- = ok
SELECT embedding FROM items WHERE id = 42;
-- = save near

EXPLAIN SELECT count(*) FROM items WHERE id = 5;
-- | Explain String
-- | Scan: version=4, fragments=2, rows=2048
-- | Filter (index=by_id): `id` = 5
-- | Count
EXPLAIN SELECT id FROM vector_search("table"="items", "query_vector"="${near}", "nprobes"="1", "filter"="id < 100") WHERE _distance < 2;
-- | Explain String
-- | Scan: version=4, fragments=2, rows=2048
-- | Prefilter (index=by_id): `id` < 100
-- | Vector search (index=nearby): column=embedding, metric=l2, top_k=10, offset=0, stated: nprobes=1
-- | Filter on the hits: (`_distance` >= CAST(CAST('-inf' AS DOUBLE) AS FLOAT) AND `_distance` < CAST(2.0 AS FLOAT))
-- | Columns: id
EXPLAIN SELECT id FROM vector_search("table"="items", "query_vector"="${near}", "metric"="dot", "filter"="reverse(title) > '1'");
-- | Explain String
-- | Scan: version=4, fragments=2, rows=2048
-- | Prefilter: in the engine
-- | Vector search (no index, exact): column=embedding, metric=dot, top_k=10, offset=0. Index 'nearby' was built for metric l2, not dot, so every row was compared; search with "metric"="l2", or add an index for dot
-- | Columns: id
EXPLAIN SELECT id FROM full_text_search("table"="items", "query"="widget 7", "query_type"="phrase", "filter"="id = 7", "prefilter"="false");
-- | Explain String
-- | Scan: version=4, fragments=2, rows=2048
-- | Full-text search (index=words): column=title, query_type=phrase
-- | Hits: top_k=10, offset=0
-- | Postfilter: `id` = 7
-- | Columns: id

WARM UP INDEX nearby ON items;
-- = ok
WARM UP INDEX words ON items;
-- = ok
EXPLAIN SELECT id FROM hybrid_search("table"="items", "query"="widget", "query_vector"="${near}", "nprobes"="2");
-- = rows 5
-- = contains [Hybrid search, rrf_k=60, vector_weight=0.5, top_k=10, offset=0:]
-- = contains [  Vector search (index=nearby, resident): column=embedding, metric=l2, top_k=20, offset=0, stated: nprobes=2]
-- = contains [  Full-text search (index=words, resident): column=title, query_type=match]
