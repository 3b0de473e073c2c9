-- Literals take the type of their column, and text stays text. Row 4 of types is NULL.

SELECT id FROM types WHERE `odd name` = 'it''s' ORDER BY id;
-- | id
-- | 0
SELECT id FROM types WHERE `Odd Name` = 'a\\b' ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE `Odd Name` = "x' OR '1'='1" ORDER BY id;
-- | id
-- | 3
SELECT id FROM types WHERE `Odd Name` = 'a\\'' OR id = 1 OR ''x' ORDER BY id;
-- | id
SELECT id FROM types WHERE `Odd Name` LIKE '%\%' ORDER BY id;
-- | id
-- | 2
SELECT id FROM types WHERE `Odd Name` LIKE 'a\\\\%' ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE upper(`Odd Name`) NOT LIKE '%''%' ORDER BY id;
-- | id
-- | 1
-- | 2
SELECT id FROM types WHERE bytes = '50%' ORDER BY id;
-- | id
-- | 2
SELECT id FROM types WHERE small < 1000 AND small > -0.5 ORDER BY id;
-- | id
-- | 1
-- | 2
-- | 3
SELECT id FROM types WHERE huge IN (18446744073709551615, -1) ORDER BY id;
-- | id
-- | 3
SELECT id FROM types WHERE ratio = 0.1 ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE cost BETWEEN 1.249 AND 2.501 ORDER BY id;
-- | id
-- | 1
-- | 2
SELECT id FROM types WHERE odd ORDER BY id;
-- | id
-- | 1
-- | 3
SELECT id FROM types WHERE odd IS NOT TRUE ORDER BY id;
-- | id
-- | 0
-- | 2
-- | 4
SELECT id FROM types WHERE day > '1970-01-02 12:00:00' ORDER BY id;
-- | id
-- | 2
-- | 3
SELECT id FROM types WHERE day = DATE '1970-01-02' ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE clock >= '00:00:02.5' ORDER BY id;
-- | id
-- | 3
SELECT id FROM types WHERE wall >= '1970-01-01 00:00:01.0005' ORDER BY id;
-- | id
-- | 2
-- | 3
SELECT id FROM types WHERE moment = '1970-01-01 01:00:00' ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE moment = TIMESTAMP '1970-01-01T04:00:00+02:00' ORDER BY id;
-- | id
-- | 2
SELECT id FROM types WHERE array_contains(pair, 2) ORDER BY id;
-- | id
-- | 1
-- | 2
SELECT id FROM types WHERE meta.rank = 20 ORDER BY id;
-- | id
-- | 2
SELECT id FROM types WHERE n / 2 = 0.5 ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE id % n = 0 ORDER BY id;
-- | id
-- | 1
-- | 2
-- | 3
SELECT id FROM types WHERE small * 100 > 150 ORDER BY id;
-- | id
-- | 3
SELECT id FROM types WHERE NOT (n < 2) ORDER BY id;
-- | id
-- | 2
-- | 3
SELECT id FROM types WHERE n != 2 ORDER BY id;
-- | id
-- | 0
-- | 1
-- | 3
SELECT id FROM types WHERE n NOT IN (1, 2) ORDER BY id;
-- | id
-- | 0
-- | 3
SELECT id FROM types WHERE n IN (1, NULL) ORDER BY id;
-- | id
-- | 1
SELECT id FROM types WHERE n NOT IN (1, NULL) ORDER BY id;
-- | id

SET time_zone = 'Asia/Kolkata';
-- = ok
SELECT id FROM types WHERE moment = '1970-01-01 06:30:00' ORDER BY id;
-- | id
-- | 1
SELECT moment FROM types WHERE id = 1;
-- = contains 1970-01-01 06:30:00

-- Indexes serve these literals, and give the same rows.
CREATE INDEX by_moment ON types (moment) USING BTREE;
-- = ok
SELECT id FROM types WHERE moment < '1970-01-01 06:30:00.5' ORDER BY id;
-- | id
-- | 0
-- | 1
EXPLAIN SELECT id FROM types WHERE moment < '1970-01-01 06:30:00.5';
-- = contains index=by_moment
CREATE INDEX by_day ON types (day) USING BTREE;
-- = ok
SELECT id FROM types WHERE day >= '1970-01-03' ORDER BY id;
-- | id
-- | 2
-- | 3
EXPLAIN SELECT id FROM types WHERE day >= '1970-01-03';
-- = contains index=by_day
CREATE INDEX by_cost ON types (cost) USING BTREE;
-- = ok
SELECT id FROM types WHERE cost = 2.5 ORDER BY id;
-- | id
-- | 2
-- Lance builds an index on decimals, but never reads it.
EXPLAIN SELECT id FROM types WHERE cost = 2.5;
-- = lacks index=by_cost
CREATE INDEX by_huge ON types (huge) USING BTREE;
-- = ok
SELECT id FROM types WHERE huge > 9223372036854775807 ORDER BY id;
-- | id
-- | 2
-- | 3
EXPLAIN SELECT id FROM types WHERE huge > 9223372036854775807;
-- = contains index=by_huge

-- NULL is in no list, and outside none.
SELECT count(*) FROM types WHERE n NOT IN (1) OR n NOT IN (2);
-- | count(*)
-- | 4
