-- Projection, order, limits and time travel.

SELECT i.ID, title AS name, 7 AS seven, note FROM items i WHERE i.id < 5 ORDER BY name DESC LIMIT 2 OFFSET 1;
-- | ID | name     | seven | note
-- | 3  | widget 3 | 7     | NULL
-- | 2  | widget 2 | 7     | note 2
SELECT id, id FROM items ORDER BY price DESC, 1 LIMIT 1, 2;
-- | id   | id
-- | 1027 | 1027
-- | 2027 | 2027
SELECT * FROM archive.orders ORDER BY id DESC LIMIT 1;
-- | id | x | y
-- | 2  | 2 | 2
SELECT n FROM types ORDER BY n LIMIT 1;
-- | n
-- | NULL
SELECT n FROM types ORDER BY n NULLS LAST LIMIT 1;
-- | n
-- | 0
SELECT 1 FROM items LIMIT 3;
-- = rows 3
SELECT id FROM items LIMIT 0;
-- = rows 0
SELECT count(*) n FROM items WHERE note IS NULL;
-- | n
-- | 683
SELECT count(*) FROM items LIMIT 1 OFFSET 1;
-- = rows 0
SELECT small, huge, ratio, cost, odd, day, clock, wall, bytes, meta.rank FROM types WHERE id = 3;
-- | small | huge                 | ratio | cost | odd | day        | clock    | wall                    | bytes        | rank
-- | 2     | 18446744073709551615 | 0.3   | 3.75 | 1   | 1970-01-04 | 00:00:03 | 1970-01-01 00:00:03.000 | x' OR '1'='1 | 30

SELECT id FROM history;
-- = rows 5
SELECT id FROM history FOR VERSION AS OF 1;
-- = rows 3
SELECT id FROM history FOR VERSION AS OF 'first';
-- = rows 3
SELECT h.id FROM history@tag(first) h;
-- = rows 3
SELECT id FROM history@branch('name'='main') FOR VERSION AS OF 1;
-- = rows 3
SELECT id FROM history FOR TIME AS OF '2999-12-31 23:59:59.999';
-- = rows 5
-- An old version has its own schema.
SELECT small FROM types FOR VERSION AS OF 1;
-- = error 1105 Unknown column
SELECT id FROM history FOR TIME AS OF '1999-01-01 00:00:00';
-- = error 1105
SELECT id FROM history FOR TIME AS OF 'yesterday';
-- = error 1105 is not a date
SELECT id FROM history FOR VERSION AS OF 0;
-- = error 1105 from 1
SELECT id FROM history FOR VERSION AS OF 3;
-- = error 1105
SELECT id FROM history@tag(second);
-- = error 1105 second
SELECT id FROM history@branch(side);
-- = error 1105 side
SELECT id FROM history@tag(first) FOR VERSION AS OF 1;
-- = error 1105 by itself

SELECT prize FROM items;
-- = error 1105 did you mean 'price'
SELECT category, count(*) FROM items;
-- = error 1105 GROUP BY
SELECT id FROM items ORDER BY 2;
-- = error 1105 position
