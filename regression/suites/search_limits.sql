-- LIMIT sets top_k, and a condition that the engine applies after a search is warned of.

SELECT embedding FROM items WHERE id = 42;
-- = save near
CREATE INDEX words ON items (title) USING INVERTED;
-- = ok
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") LIMIT 50;
-- = rows 50
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget") LIMIT 50;
-- = rows 50
SELECT id + 1 FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") ORDER BY _distance LIMIT 20 OFFSET 30;
-- = rows 20
SELECT count(*) FROM (SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") LIMIT 50) hits;
-- | count(*)
-- | 50
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}", "Top_K"="7") LIMIT 50;
-- = rows 7
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") LIMIT 2000000;
-- = error 1105 LIMIT plus OFFSET sets top_k

-- A small limit leaves WHERE its ten hits.
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") WHERE _distance > 0.0001 LIMIT 1;
-- = rows 1

-- These limits do not count hits.
SELECT count(*) FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") LIMIT 50;
-- | count(*)
-- | 10
SELECT id, count(*) OVER () FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") LIMIT 50;
-- = rows 10
SELECT DISTINCT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") LIMIT 50;
-- = rows 10
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") GROUP BY id LIMIT 50;
-- = rows 10
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}") s JOIN items USING (id) LIMIT 50;
-- = rows 10
SET sql_select_limit = 50;
-- = ok
SELECT id FROM vector_search("table"="${catalog}.default.items", "column"="embedding", "query_vector"="${near}");
-- = rows 10
SET sql_select_limit = DEFAULT;
-- = ok

SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget") WHERE reverse(title) = '24 tegdiw';
-- = warning "filter"
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget") WHERE sqrt(_score) >= 0;
-- = silent
SELECT s.id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget") s JOIN items i ON i.id = s.id WHERE reverse(i.title) != '';
-- = silent
