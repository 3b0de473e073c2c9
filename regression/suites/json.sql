-- JSON values compare, sort and group by what they hold.

SELECT json_extract('{"a":"x"}', '$.a') = 'x' a, json_extract('{"a":"x"}', '$.a') = 'X' b, json_extract('{"a":"x"}', '$.a') = '"x"' c, json_extract('["9"]', '$[0]') = 9 d, json_extract('[9]', '$[0]') = '9' e, json_extract('[9.0]', '$[0]') = 9 f, json_extract('[true]', '$[0]') = true g, json_extract('[true]', '$[0]') = 1 h, json_extract('[null]', '$[0]') = NULL i, json_extract('[]', '$[0]') <=> NULL j, 'it''s' = json_extract('["it\\u0027s"]', '$[0]') k;
-- | a | b | c | d | e | f | g | h | i    | j | k
-- | 1 | 0 | 0 | 0 | 0 | 1 | 1 | 0 | NULL | 1 | 1
SELECT CAST('9007199254740993' AS JSON) > 9007199254740992 a, CAST('18446744073709551615' AS JSON) = huge b, CAST('3.75' AS JSON) = cost c, CAST('1.5' AS JSON) = id / 2 d, CAST('-0.0' AS JSON) = 0 e, CAST('{"a":1,"b":[2]}' AS JSON) = CAST('{ "b": [2.0], "a": 1 }' AS JSON) f, CAST('{' AS JSON) g, CAST(odd AS JSON) h, CAST(day AS JSON) i FROM types WHERE id = 3;
-- | a | b | c | d | e | f | g    | h    | i
-- | 1 | 1 | 1 | 1 | 1 | 1 | NULL | true | "1970-01-04"
SELECT j IN (9, 'x') a, j IN ('9', 10) b, j BETWEEN 8 AND 10 c, 9 IN (j, 1) d, j IN (SELECT id * 3 FROM types) e, CASE j WHEN 9 THEN 'nine' END f, greatest(j, CAST('10' AS JSON)) g, least(j, 10) h, field(j, 10, 9) i, array_contains([j], 9.0) k, array_max([j, CAST('10' AS JSON)]) l, array_sort([CAST('10' AS JSON), j])[1] m FROM (SELECT json_extract('{"n":9}', '$.n') j) s;
-- | a | b | c | d | e | f    | g  | h | i | k | l  | m
-- | 1 | 0 | 1 | 1 | 1 | nine | 10 | 9 | 2 | 1 | 10 | 9
SELECT json_extract('["5"]', '$[0]') + 1 a, json_extract('[true]', '$[0]') + 1 b, json_extract('[2.5]', '$[0]') * 2 c, json_extract('[{}]', '$[0]') + 1 d, if(json_extract('[true]', '$[0]'), 'y', 'n') e, CAST(json_extract('["7"]', '$[0]') AS SIGNED) f, year(json_extract('["2024-02-29"]', '$[0]')) g;
-- | a | b | c | d    | e | f | g
-- | 6 | 2 | 5 | NULL | y | 7 | 2024

WITH v AS (SELECT id, json_extract(concat('{"n":', n + 8, '}'), '$.n') j FROM types) SELECT min(j) a, max(j) b, sum(j) c, max_by(id, j) d, group_concat(j ORDER BY j DESC) e, group_concat(DISTINCT j ORDER BY j) f, array_agg(DISTINCT j ORDER BY j DESC)[1] g FROM v;
-- | a | b  | c  | d | e         | f         | g
-- | 8 | 11 | 38 | 3 | 11,10,9,8 | 8,9,10,11 | 11
SELECT group_concat(j ORDER BY j SEPARATOR ' ') sorted FROM (SELECT json_extract('[true, [1,2], 10, "a", -2, {"a":1}, null, 9, [1], false, "B", -10, 0.5, "", [], 1e30, -2.5, [1,10], 0, "ab", 0.05]', concat('$[', id, ']')) j FROM tiny) s;
-- | sorted
-- | null -10 -2.5 -2 0 0.05 0.5 9 10 1e30 "" "B" "a" "ab" {"a": 1} [] [1] [1, 2] [1, 10] false true
SELECT id, rank() OVER (ORDER BY CAST(n + 8 AS JSON)) place FROM types ORDER BY CAST(n + 8 AS JSON) DESC LIMIT 2;
-- | id | place
-- | 3  | 5
-- | 2  | 4

-- Equal values that are spelt differently are one group.
WITH v AS (SELECT json_extract('[1, 1.0, {"a":1,"b":2}, {"b":2,"a":1}, "1"]', concat('$[', id, ']')) j FROM types) SELECT j, concat(j, '!') loud, count(*) n FROM v GROUP BY j HAVING j <> 2 ORDER BY j;
-- | j             | loud           | n
-- | 1             | 1!             | 2
-- | "1"           | "1"!           | 1
-- | {"a":1,"b":2} | {"a":1,"b":2}! | 2
SELECT json_extract('[1, 1.0, 1e0, 2, 2.0]', concat('$[', id, ']')) j, count(*) n FROM types GROUP BY 1 WITH ROLLUP ORDER BY 1;
-- | j    | n
-- | NULL | 5
-- | 1    | 3
-- | 2    | 2
WITH v AS (SELECT json_extract('[1, 1.0, 1e0, 2, 2.0]', concat('$[', id, ']')) j FROM types) SELECT (SELECT count(DISTINCT j) FROM v) a, (SELECT count(*) FROM (SELECT DISTINCT j FROM v ORDER BY j) d) b, (SELECT count(*) FROM (SELECT j FROM v UNION SELECT j FROM v) u) c, (SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY j) n FROM v) w) d, (SELECT count(*) FROM v x JOIN v y USING (j)) e, (SELECT count(*) FROM (SELECT * FROM v GROUP BY j) g) f, (SELECT max(n) FROM (SELECT (SELECT count(*) FROM types WHERE id < j) n FROM v GROUP BY j) o) g;
-- | a | b | c | d | e  | f | g
-- | 2 | 2 | 2 | 3 | 13 | 2 | 2
SELECT b.id FROM types a JOIN types b ON json_extract('["it''s"]', concat('$[', a.id, ']')) = b.`Odd Name`;
-- | id
-- | 0

SELECT id FROM types WHERE json_extract('["1970-01-02"]', '$[0]') = day;
-- = error 1105 CAST the JSON value
SELECT CAST(concat(repeat('[', 200), repeat(']', 200)) AS JSON) = 1;
-- = error 1105 100 levels
