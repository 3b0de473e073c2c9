-- vector_search without an index, with one, and with bad arguments.

SELECT embedding FROM items WHERE id = 42;
-- = save near
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}");
-- = rows 10
SELECT id, _distance < 1 FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}");
-- = rows 10
SELECT s.id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "Query_Vector"="${near}") s WHERE _distance < 0.0001;
-- | id
-- | 42
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "distance_upper_bound"="0.0001");
-- | id
-- | 42
SELECT count(*) FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "distance_lower_bound"="0.0001") WHERE id = 42;
-- | count(*)
-- | 0
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="30", "offset"="2045", "use_index"="false");
-- = rows 3
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "filter"="ID % 100 = 3 AND title LIKE 'widget%'");
-- = rows 10
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="1", "filter"="id != 42", "prefilter"="false");
-- = rows 0
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "filter"="category IS NULL");
-- = rows 0

CREATE INDEX nearby ON items (embedding) USING ANN PROPERTIES ("num_partitions"="2", "num_sub_vectors"="2");
-- = ok
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="20", "nprobes"="2", "refine_factor"="20")
ORDER BY _distance LIMIT 1;
-- | id
-- | 42
-- = silent
EXPLAIN SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}");
-- = contains index=nearby
EXPLAIN SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "use_index"="false");
-- = lacks index=nearby
EXPLAIN SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "version"="1");
-- = lacks index=nearby
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="4", "metric"="DOT_PRODUCT");
-- = rows 4
-- = warning nearby
DROP INDEX nearby ON items;
-- = ok
SELECT * FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="2", "metric"="cosine");
-- = rows 2

SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="[1, 2, 3]");
-- = error 1105 vector dim(16)
SELECT id FROM vector_search("table"="${catalog}.default.tiny", "column"="v", "query_vector"="[0,0,0,0,0,0,0,NaN]");
-- = error 1105 finite
SELECT id FROM vector_search("table"="${catalog}.default.tiny", "column"="v", "query_vector"="[0,0,0,0,0,0,0,0]", "metric"="cosine");
-- = error 1105 zeros
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding");
-- = error 1105 'query_vector' is required
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "metric"="jaccard");
-- = error 1105 one of l2
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "metric"="hamming");
-- = error 1105 uint8
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "topk"="3");
-- = error 1105 did you mean 'top_k'
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="3", "TOP_K"="4");
-- = error 1105 twice
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="0");
-- = error 1105 'top_k' must be
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "tag"="a", "version"="1");
-- = error 1105 by itself
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "filter"="id = 1) OR (1 = 1");
-- = error 1105 in 'filter'
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="title", "query_vector"="${near}");
-- = error 1105 fixed-size list
SELECT id FROM vector_search("table"="default.items", "column"="embedding", "query_vector"="${near}");
-- = rows 10
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="1000001");
-- = error 1105 from 1 to 1000000
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="999999", "offset"="2");
-- = error 1105 must not exceed 1000000
SELECT count(*) FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "top_k"="1000000");
-- | count(*)
-- | 2048
SELECT id FROM vector_search("table"="${catalog}.default.tiny", "column"="v", "query_vector"="[[0,0,0,0,0,0,0,1]]");
-- = error 1105 JSON array
SELECT id FROM vector_search("table"="${catalog}.default.tiny", "column"="v", "query_vector"="[0,0,0,0,0,0,0,1e39]");
-- = error 1105 fits a float
SELECT id FROM vector_search("table"="${catalog}.default.tiny", "column"="v", "query_vector"="[0,0,0,0,0,0,0,1] [2]");
-- = error 1105 JSON array
SELECT id FROM vector_serch("table"="${catalog}.default.items");
-- = error 1105 did you mean 'vector_search'

-- A selective filter comes first, and so still leaves top_k rows, however few partitions it leaves rows in.
CREATE INDEX angles ON items (embedding) USING ANN PROPERTIES ("index_type"="IVF_FLAT", "num_partitions"="8", "metric"="cosine");
-- = ok
SELECT count(*) FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "metric"="cosine", "top_k"="12", "filter"="id % 128 = 5") WHERE id % 128 = 5;
-- | count(*)
-- | 12
-- = warning best 12 hits
SELECT id, _distance FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "metric"="cosine", "top_k"="3", "nprobes"="2") ORDER BY _distance, id;
-- | id | _distance
-- | 42 | *
-- | * | *
-- | * | *
