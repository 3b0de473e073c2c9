-- full_text_search. A title is "widget <id>"; a note is "note <id>", or NULL for every third id.

SELECT id FROM full_text_search("table"="${catalog}.default.items", "query"="widget 77");
-- = error 1105 no full-text index
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "coverage_mode"="strict");
-- = error 1105 no full-text index
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="Widgets 77", "operator"="and");
-- = rows 1
-- = contains 77
CREATE INDEX words ON items (title) USING INVERTED PROPERTIES ("with_position"="true");
-- = ok
CREATE INDEX notes ON items (note) USING INVERTED;
-- = ok
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77");
-- = rows 10
-- = silent
SELECT id, _score FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77") ORDER BY _score DESC LIMIT 1;
-- | id | _score
-- | 77 | *
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "operator"="AND", "max_fuzzy_distance"="0");
-- | id
-- | 77
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widgat");
-- = rows 0
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="the !");
-- = rows 0
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="5 1500 9") WHERE _score > 0 AND id != 9 ORDER BY id DESC;
-- | id
-- | 1500
-- | 5
SELECT count(*) FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "top_k"="1000000");
-- | count(*)
-- | 2048
SELECT count(*) FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "top_k"="4", "offset"="1") WHERE id != 77;
-- | count(*)
-- | 4
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "top_k"="20", "offset"="2043");
-- = rows 5
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "offset"="5000");
-- = rows 0
SELECT count(*) FROM full_text_search("table"="${catalog}.default.items", "column"="NOTE", "query"="note", "top_k"="5000");
-- | count(*)
-- | 1365

SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "top_k"="1", "filter"="id = 1999");
-- | id
-- | 1999
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "top_k"="1", "filter"="id = 1999 OR price < 0", "prefilter"="false");
-- = rows 0

SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "query_type"="phrase");
-- | id
-- | 77
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="77 widget", "query_type"="phrase");
-- = rows 0
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "query_type"="phrase", "slop"="2147483647");
-- = rows 1
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="the !", "query_type"="phrase");
-- = rows 0
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="NOTE", "query"="note 77", "query_type"="phrase");
-- | id
-- | 77

EXPLAIN SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77");
-- = contains index=words
-- = lacks index=notes
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "version"="1", "coverage_mode"="strict");
-- = error 1105 no full-text index

SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="id", "query"="widget 77");
-- = error 1105 column of text
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"=" ");
-- = rows 0
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="a\0b");
-- = error 1105 NUL
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "max_fuzzy_distance"="9");
-- = error 1105 'max_fuzzy_distance' must be
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "slop"="1");
-- = error 1105 'slop' does not apply
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "query_type"="phrase", "operator"="and");
-- = error 1105 'operator' does not apply
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "coverage_mode"="some");
-- = error 1105 one of all, strict
SELECT id FROM full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "nprobes"="1");
-- = error 1105 unknown key 'nprobes'

-- A search is a source like any other.
SELECT count(*) n, min(i.id) id FROM items i JOIN full_text_search("table"="${catalog}.default.items", "column"="title", "query"="widget 77", "operator"="AND") s USING (id);
-- | n | id
-- | 1 | 77
