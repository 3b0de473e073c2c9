-- MATCH as a condition and as a score, and facets over its rows.

CREATE TABLE docs (id BIGINT, title TEXT, body TEXT, lang TEXT, tags ARRAY<TEXT>);
-- = ok
INSERT INTO docs VALUES
  (1, 'Garden hose', 'A green hose for the garden', 'en', ['garden', 'water']),
  (2, 'Hose reel', 'Keeps a garden hose tidy', 'en', ['garden']),
  (3, 'Rake', 'Gardens need rakes', 'de', ['garden', 'tool']),
  (4, 'Kettle', 'Boils water', 'de', []),
  (5, 'Fire hose', NULL, 'fr', NULL);
-- = ok

SELECT id FROM docs WHERE MATCH (title, body) AGAINST ('garden hose');
-- | id
-- | 1
-- | 2
-- | 3
-- | 5
SELECT count(*) FROM docs WHERE MATCH (body) AGAINST ('garden' IN NATURAL LANGUAGE MODE) AND lang = 'en';
-- | count(*)
-- | 2
-- = silent
SELECT id FROM docs WHERE body MATCH_ANY 'garden' LIMIT 1 OFFSET 2;
-- | id
-- | 3
SELECT id FROM docs WHERE body MATCH_ALL 'hose garden' ORDER BY id DESC;
-- | id
-- | 2
-- | 1
SELECT id FROM docs WHERE body MATCH_PHRASE 'garden hose';
-- | id
-- | 2
SELECT id FROM docs WHERE MATCH (title, body) AGAINST ('+hose -reel gard*' IN BOOLEAN MODE);
-- | id
-- | 1
-- | 5
SELECT id FROM docs WHERE MATCH (body) AGAINST ('"garden hose" kett* boi*' IN BOOLEAN MODE);
-- | id
-- | 2
-- | 4
SELECT id FROM docs WHERE MATCH (body) AGAINST ('-garden' IN BOOLEAN MODE);
-- = rows 0
SELECT id FROM docs WHERE MATCH (body) AGAINST (NULL);
-- = rows 0

-- Anywhere in an expression. Doris's operators give NULL for NULL, and MySQL's score is then 0.
SELECT id FROM docs WHERE title MATCH_ANY 'kettle' OR body MATCH_ANY 'rake' OR id = 5 ORDER BY id;
-- | id
-- | 3
-- | 4
-- | 5
SELECT id FROM docs WHERE body NOT MATCH_ANY 'garden';
-- | id
-- | 4
SELECT id FROM docs WHERE NOT MATCH (body) AGAINST ('garden') ORDER BY id;
-- | id
-- | 4
-- | 5
SELECT id FROM docs WHERE title MATCH_ANY 'hose' AND body MATCH_ANY 'green';
-- | id
-- | 1
SELECT count(*) AS n FROM (SELECT id, MATCH (body) AGAINST ('garden hose') AS score FROM docs WHERE MATCH (body) AGAINST ('garden hose') > 0) m
JOIN full_text_search("table"="docs", "column"="body", "query"="garden hose", "top_k"="100") s ON s.id = m.id AND s._score = m.score;
-- | n
-- | 3
SELECT id FROM docs ORDER BY MATCH (body) AGAINST ('rake') DESC, id LIMIT 2;
-- | id
-- | 3
-- | 1
SELECT id, MATCH (body) AGAINST ('garden hose rake') AS score FROM docs WHERE MATCH (body) AGAINST ('garden hose rake') AND id > 1 ORDER BY score DESC LIMIT 1 OFFSET 1;
-- | id | score
-- | 2 | *
EXPLAIN SELECT * FROM docs WHERE MATCH (body) AGAINST ('hose') ORDER BY MATCH (body) AGAINST ('hose') DESC LIMIT 3;
-- = contains top_k=3
SELECT * FROM docs WHERE MATCH (body) AGAINST ('rake') ORDER BY MATCH (body) AGAINST ('rake') DESC LIMIT 3;
-- | id | title | body | lang | tags
-- | 3 | Rake | * | de | *
SELECT a.id, b.id FROM docs a LEFT JOIN docs b ON b.id = a.id + 1 AND b.title MATCH_ANY 'rake' WHERE a.lang = 'en' ORDER BY a.id;
-- | id | id
-- | 1 | NULL
-- | 2 | 3
SELECT id FROM full_text_search("table"="docs", "column"="body", "query"="garden", "filter"=(title MATCH_ANY 'reel'));
-- | id
-- | 2
SELECT id FROM full_text_search("table"="docs", "column"="body", "query"="garden") WHERE title MATCH_ANY 'reel';
-- | id
-- | 2

-- Facets.
SELECT lang, count(*) FROM docs WHERE MATCH (title, body) AGAINST ('garden hose') GROUP BY lang ORDER BY 2 DESC, 1;
-- | lang | count(*)
-- | en | 2
-- | de | 1
-- | fr | 1
SELECT tag, count(*) FROM docs, UNNEST(tags) AS u(tag) WHERE body MATCH_ANY 'garden' GROUP BY tag ORDER BY 2 DESC, 1;
-- | tag | count(*)
-- | garden | 3
-- | tool | 1
-- | water | 1
EXPLAIN SELECT tag, count(*) FROM docs, UNNEST(tags) AS u(tag) WHERE body MATCH_ANY 'garden' GROUP BY tag;
-- = contains Facet: tags
SELECT count(*) AS n, body FROM docs WHERE title MATCH_ANY 'hose' AND id > 1 GROUP BY 2 ORDER BY body DESC NULLS FIRST;
-- | n | body
-- | 1 | NULL
-- | 1 | Keeps a garden hose tidy
SELECT lang FROM docs WHERE title MATCH_ANY 'zeppelin' GROUP BY lang;
-- = rows 0
SELECT upper(lang) AS l, count(*) FROM docs WHERE title MATCH_ANY 'rake' GROUP BY l;
-- | l | count(*)
-- | DE | 1
SELECT id, tag, n FROM docs LEFT JOIN UNNEST(tags) WITH ORDINALITY u(tag, n) ON tag LIKE '%o%' WHERE id > 2 ORDER BY id;
-- | id | tag | n
-- | 3 | tool | 2
-- | 4 | NULL | NULL
-- | 5 | NULL | NULL
SELECT sum(x) AS total FROM UNNEST([1, 2, 3]) x;
-- | total
-- | 6
SELECT id, n FROM docs d, LATERAL (SELECT count(*) AS n FROM docs e WHERE e.id < d.id) earlier WHERE id = 3;
-- | id | n
-- | 3 | 2

-- All of thousands of matches count, with and without an index. An aggregate over a search that top_k has cut warns.
SELECT count(*) FROM items WHERE title LIKE 'widget%';
-- = save widgets
SELECT count(*) = ${widgets} AND count(*) > 10 AS whole FROM items WHERE title MATCH_ANY 'widget';
-- | whole
-- | 1
CREATE INDEX words ON items (title) USING INVERTED;
-- = ok
SELECT count(*) = ${widgets} AS whole FROM items WHERE title MATCH_ANY 'widget';
-- | whole
-- | 1
EXPLAIN SELECT count(*) FROM items WHERE title MATCH_ANY 'widget';
-- = contains index=words
WARM UP INDEX words ON items;
-- = ok
SELECT count(*) = ${widgets} AS whole FROM items WHERE title MATCH_ANY 'widget';
-- | whole
-- | 1
SELECT count(*) FROM full_text_search("table"="items", "query"="widget");
-- = warning only the search's best 10 hits
WITH hits AS (SELECT * FROM full_text_search("table"="items", "query"="widget")) SELECT category, count(*) FROM hits GROUP BY category;
-- = warning use WHERE MATCH
SELECT count(*) FROM full_text_search("table"="docs", "column"="body", "query"="garden");
-- = silent
SELECT id + 1 FROM full_text_search("table"="items", "query"="widget");
-- = silent

-- Highlights are escaped HTML.
INSERT INTO docs VALUES (6, '<b>Spade</b> & "fork"', NULL, 'en', ['hand tool', 'spade']);
-- = ok
SELECT highlight(title) AS h, title FROM full_text_search("table"="docs", "column"="title", "query"="spades");
-- | h | title
-- | &lt;b&gt;<mark>Spade</mark>&lt;/b&gt; &amp; &quot;fork&quot; | <b>Spade</b> & "fork"
SELECT id, highlight(title) AS t, highlight(body) AS b FROM docs WHERE MATCH (title) AGAINST ('hose -reel' IN BOOLEAN MODE);
-- | id | t | b
-- | 1 | Garden <mark>hose</mark> | A green <mark>hose</mark> for the garden
-- | 5 | Fire <mark>hose</mark> | NULL
SELECT concat(id, ': ', highlight(body)) AS line FROM docs WHERE title MATCH_ANY 'kettle' OR body MATCH_ANY 'rake' ORDER BY id;
-- | line
-- | 3: Gardens need <mark>rakes</mark>
-- | 4: Boils water
SELECT highlight(tags, 'garden') AS h FROM docs WHERE id = 2;
-- | h
-- | <mark>garden</mark>
SELECT highlight(body) FROM docs;
-- = error 1105 has no words to mark
SELECT highlight(id) FROM docs WHERE body MATCH_ANY 'a';
-- = error 1105 needs a column of text

DELETE FROM docs WHERE title MATCH_ANY 'hose' AND lang = 'en';
-- = ok
SELECT id FROM docs WHERE MATCH (title, body) AGAINST ('garden hose');
-- | id
-- | 3
-- | 5

SELECT id FROM docs WHERE MATCH (id) AGAINST ('1');
-- = error 1105 needs a column of text
SELECT id FROM docs WHERE MATCH (body) AGAINST (title);
-- = error 1105 must be a constant
SELECT id FROM docs WHERE MATCH (body) AGAINST ('+a (b c)' IN BOOLEAN MODE);
-- = error 1105 combine several MATCH
SELECT id FROM docs WHERE MATCH (body) AGAINST ('a' IN ODD MODE);
-- = error 1105 IN BOOLEAN MODE
SELECT id FROM docs WHERE upper(body) MATCH_ANY 'a';
-- = error 1105 needs a column on its left
SELECT id FROM (SELECT * FROM docs) d WHERE body MATCH_ANY 'a';
-- = error 1105 move it into the query that reads the table
SELECT a.id FROM docs a, docs b WHERE MATCH (a.body, b.body) AGAINST ('a');
-- = error 1105 must be of one table
SELECT * FROM docs, UNNEST(title) u;
-- = error 1105 UNNEST takes an array
SELECT * FROM docs RIGHT JOIN UNNEST(tags) u ON true;
-- = error 1105 use JOIN or LEFT JOIN

-- The new words are still names.
SELECT match, against lateral, unnest ordinality FROM (SELECT 1 AS match, 2 AS against, 3 AS unnest) lateral;
-- | match | lateral | ordinality
-- | 1 | 2 | 3
