-- MySQL's functions of dates and JSON, and rows of values. Up to the part on ILIKE, the results are those of MySQL 9.6.

CREATE TABLE v AS SELECT * FROM (SELECT 3 n, CAST('2024-02-29' AS DATE) d, CAST('2024-02-29 13:14:15' AS DATETIME(6)) ts, CAST('23:00:01' AS TIME(6)) t, CAST('{"list": [1, 2, [3]], "a": {"s": "é\\"", "n": 1}, "z": null, "x y": true}' AS JSON) j) v;
-- = ok

-- Intervals
SELECT DATE_SUB(ts, INTERVAL DAYOFWEEK(ts) - 1 DAY) c1, ts + INTERVAL 2 * n + 1 HOUR c2, INTERVAL n - 4 MONTH + d c3, date_add(d, INTERVAL 1.5 DAY) c4, date_add(d, INTERVAL '1.5' DAY) c5, date_add(d, INTERVAL NULL DAY) c6, timestampadd(SQL_TSI_DAY, 1, d) c7 FROM v;
-- | c1                         | c2                         | c3         | c4         | c5         | c6   | c7
-- | 2024-02-25 13:14:15.000000 | 2024-02-29 20:14:15.000000 | 2024-01-29 | 2024-03-02 | 2024-03-01 | NULL | 2024-03-01
SELECT d + INTERVAL '1:30' DAY_SECOND c1, d + INTERVAL '-1-2' YEAR_MONTH c2, ts + INTERVAL '1.5' SECOND_MICROSECOND c3, d + INTERVAL '1:2:3' HOUR_MINUTE c4, d - INTERVAL '1 2' DAY_HOUR c5, ts + INTERVAL 1.5 MINUTE_SECOND c6, ts + INTERVAL NULL DAY_HOUR c7, t + INTERVAL 2 HOUR c8, t - INTERVAL 24 HOUR c9 FROM v;
-- | c1                  | c2         | c3                         | c4   | c5                  | c6                         | c7   | c8              | c9
-- | 2024-02-29 00:01:30 | 2022-12-29 | 2024-02-29 13:14:16.500000 | NULL | 2024-02-27 22:00:00 | 2024-02-29 13:15:20.000000 | NULL | 25:00:01.000000 | -00:59:59.000000
SELECT extract(DAY_SECOND FROM ts) c1, extract(YEAR_MONTH FROM d) c2, extract(HOUR_MICROSECOND FROM '03:04:05.5') c3, extract(HOUR FROM '-100:02:03') c4, hour('-100:02:03') c5, minute(ts) c6, second(t) c7, hour(d) c8, hour('x') c9, microsecond('2024-01-01 00:00:00.25') c10 FROM v;
-- | c1       | c2     | c3          | c4   | c5  | c6 | c7 | c8 | c9   | c10
-- | 29131415 | 202402 | 30405500000 | -100 | 100 | 14 | 1  | 0  | NULL | 250000

-- Durations
SELECT timediff(ts, '2024-02-29 00:00:00') c1, timediff('10:00:00', '11:00:00.25') c2, timediff('2024-01-01 00:00:00', '10:00:00') c3, timediff(ts, d) c4, timediff(d, d - INTERVAL 2 DAY) c5, timediff('2025-01-01 00:00:00', ts) c6, timediff(t, NULL) c7, timediff(NOW(), UTC_TIMESTAMP) c8, timediff('x', t) c9 FROM v;
-- | c1              | c2           | c3   | c4   | c5       | c6               | c7   | c8       | c9
-- | 13:14:15.000000 | -01:00:00.25 | NULL | NULL | 48:00:00 | 838:59:59.000000 | NULL | 00:00:00 | NULL
SELECT timediff(t, '123:00:00') < sec_to_time(-356400) c1, sec_to_time(360000) > sec_to_time(356400) c2, sec_to_time(60) = '00:01:00' c3, sec_to_time(n) < t c4, sec_to_time(60) IN ('00:01:00', '1:00') c5, sec_to_time(-5) BETWEEN sec_to_time(-60) AND t c6, timediff(t, '01:00:00') > 0 c7, concat(sec_to_time(n), '!') c8, time(sec_to_time(-n)) c9, greatest(sec_to_time(600000), sec_to_time(n * 40000)) c10 FROM v;
-- | c1 | c2 | c3 | c4 | c5 | c6 | c7 | c8        | c9        | c10
-- | 1  | 1  | 1  | 1  | 1  | 1  | 1  | 00:00:03! | -00:00:03 | 166:40:00
SELECT sec_to_time(-1) c1, sec_to_time(1.5) c2, sec_to_time(9999999) c3, sec_to_time('61') c4, sec_to_time(NULL) c5, time_to_sec('-01:00:00.9') c6, time_to_sec(ts) c7, time_to_sec('1 01:00') c8, time_to_sec('101') c9, time_to_sec('900:00:00') c10, time_to_sec('1:61:00') c11, time_to_sec(timediff(t, '23:59:00')) c12 FROM v;
-- | c1        | c2         | c3        | c4              | c5   | c6    | c7    | c8    | c9 | c10     | c11  | c12
-- | -00:00:01 | 00:00:01.5 | 838:59:59 | 00:01:01.000000 | NULL | -3600 | 47655 | 90000 | 61 | 3020399 | NULL | -3539
SELECT addtime('2024-01-01 23:00:00', '1 01:00:00.5') c1, addtime('23:00:00', '2:00') c2, addtime(d, '01:00') c3, addtime(t, t) c4, subtime(ts, '14:00:00.25') c5, subtime('01:00', '2:00') c6, addtime(ts, NULL) c7, timestamp(d, '25:00') c8, timestamp('2024-01-01', t) c9 FROM v;
-- | c1                         | c2       | c3                  | c4              | c5                         | c6        | c7   | c8                  | c9
-- | 2024-01-03 00:00:00.500000 | 25:00:00 | 2024-02-29 01:00:00 | 46:00:02.000000 | 2024-02-28 23:14:14.750000 | -01:00:00 | NULL | 2024-03-01 01:00:00 | 2024-01-01 23:00:01.000000
SELECT maketime(-1, 2, 3) c1, maketime(1, 60, 0) c2, maketime(900, 0, 0) c3, maketime(1, 2, 3.5) c4, maketime(NULL, 1, 1) c5, makedate(2024, 0) c6, makedate(24, 400) c7, makedate(70, 1) c8, makedate(9999, 366) c9, makedate(-1, 1) c10 FROM v;
-- | c1        | c2   | c3        | c4         | c5   | c6   | c7         | c8         | c9   | c10
-- | -01:02:03 | NULL | 838:59:59 | 01:02:03.5 | NULL | NULL | 2025-02-03 | 1970-01-01 | NULL | NULL

-- Formats
SELECT time_format('-100:02:03.5', '%H %k %h %l %i %s %f %p %r %T') c1, time_format(t, '%Y %m %d %%x %q') c2, time_format(t, '%W') c3, time_format(timediff(ts, '2024-02-29 16:00:00'), '%H:%i') c4, time_format(NULL, '%H') c5 FROM v;
-- | c1                                                  | c2              | c3   | c4     | c5
-- | -100 100 04 4 02 03 500000 AM 04:02:03 AM 100:02:03 | 0000 00 00 %x q | NULL | -02:45 | NULL
SELECT date_format(d, '%D %u %V %X %q %') c1, date_format('2022-01-01', '%X%V %x%v %u %U %D') c2, date_format(d, '') c3, date_format(d, NULL) c4, date_format(ts, get_format(DATETIME, 'EUR')) c5, get_format(TIME, 'usa') c6, get_format(DATE, 'x') c7, str_to_date('10:11', '%H:%i') c8, str_to_date('01.02.2024', get_format(DATE, 'USA')) c9 FROM v;
-- | c1                  | c2                      | c3   | c4   | c5                  | c6          | c7   | c8       | c9
-- | 29th 09 08 2024 q % | 202152 202152 00 00 1st | NULL | NULL | 2024-02-29 13.14.15 | %h:%i:%s %p | NULL | 10:11:00 | 2024-01-02

-- Weeks, days and periods
SELECT week('2024-12-30', 0) c1, week('2024-12-30', 1) c2, week('2022-01-01', 2) c3, week('2024-12-30', 3) c4, week('2025-01-01', 4) c5, week('2025-01-01', 5) c6, week('2022-01-01', 6) c7, week('2025-01-01', 7) c8, week(d, NULL) c9, week(NULL, 1) c10, yearweek('2000-01-01') c11, yearweek('2024-12-30', 1) c12, yearweek(ts, 6) c13 FROM v;
-- | c1 | c2 | c3 | c4 | c5 | c6 | c7 | c8 | c9 | c10  | c11    | c12    | c13
-- | 52 | 53 | 52 | 1  | 1  | 0  | 52 | 53 | 8  | NULL | 199952 | 202501 | 202409
SELECT from_days(366) c1, from_days(739000) c2, from_days(3652425) c3, to_seconds(ts) c4, to_seconds(d) c5, period_add(202401, -2) c6, period_add(9912, 1) c7, period_diff(202401, 6901) c8, period_add(NULL, 1) c9, from_unixtime(1.5) c10, from_unixtime(n, '%D') c11 FROM v;
-- | c1         | c2         | c3   | c4          | c5          | c6     | c7     | c8   | c9   | c10                   | c11
-- | 0001-01-01 | 2023-04-25 | NULL | 63876431655 | 63876384000 | 202311 | 200001 | -540 | NULL | 1970-01-01 00:00:01.5 | 1st

-- Zones and the clock
SELECT convert_tz('2024-03-10 02:30:00', 'America/New_York', 'UTC') c1, convert_tz('2024-11-03 01:30:00', 'America/New_York', 'UTC') c2, convert_tz(ts, 'utc', 'asia/tokyo') c3, convert_tz(d, 'SYSTEM', '+5:30') c4, convert_tz('2024-01-01 00:00:00.25', @@session.time_zone, '-08:00') c5, convert_tz('1960-01-01 00:00:00', '+00:00', '+01:00') c6, convert_tz(ts, '+15:00', 'UTC') c7, convert_tz(ts, 'UTC', 'Nowhere') c8, convert_tz(ts, NULL, 'UTC') c9 FROM v;
-- | c1                  | c2                  | c3                         | c4                  | c5                     | c6                  | c7   | c8   | c9
-- | 2024-03-10 07:00:00 | 2024-11-03 05:30:00 | 2024-02-29 22:14:15.000000 | 2024-02-29 05:30:00 | 2023-12-31 16:00:00.25 | 1960-01-01 00:00:00 | NULL | NULL | NULL
SELECT length(UTC_DATE) c1, length(UTC_TIME) c2, length(now(3)) c3, length(utc_timestamp(6)) c4, LOCALTIME > ts c5, LOCALTIMESTAMP > ts c6 FROM v;
-- | c1 | c2 | c3 | c4 | c5 | c6
-- | 10 | 8  | 23 | 26 | 1  | 1

-- JSON paths
SELECT j->'$.a' c1, j->>'$.a.s' c2, j->'$.a.s' c3, j->>'$.z' c4, j->'$.none' c5, j->'$.list[last]' c6, j->'$.list[*]' c7, j->'$.list[1 to 5]' c8, j->'$."x y"' c9, j->>'$.a.s' = 'é"' c10, j->'$.list[0]' + 1 = 2 c11 FROM v;
-- | c1                   | c2 | c3    | c4   | c5   | c6  | c7          | c8       | c9   | c10 | c11
-- | {"n": 1, "s": "é\""} | é" | "é\"" | null | NULL | [3] | [1, 2, [3]] | [2, [3]] | true | 1   | 1
SELECT j->'$.*' c1, j->'$**.s' c2, j->'$.a.s[0]' c3, j->'$.a[*]' c4, j->'$.list[7 to 8]' c5, json_extract(j, '$.z', '$.list[0]') c6, json_extract(j, '$.z', NULL) c7, json_extract(NULL, '$') c8, json_extract('[2.50, 1e2, 1e30, 1.5e-7, 1e-16, 1e15, 123456789012345678901234]', '$') c9 FROM v;
-- | c1                                              | c2      | c3    | c4   | c5   | c6        | c7   | c8   | c9
-- | [{"n": 1, "s": "é\""}, null, true, [1, 2, [3]]] | ["é\""] | "é\"" | NULL | NULL | [null, 1] | NULL | NULL | [2.5, 100.0, 1e30, 0.00000015, 1e-16, 1e15, 1.2345678901234569e23]

-- Functions of JSON
SELECT json_length(j) c1, json_length(j, '$.list') c2, json_length(j, '$.z') c3, json_length(j, '$.none') c4, json_length(j, '$.*') c5, json_keys(j) c6, json_keys(j, '$.a') c7, json_keys('[1]') c8, json_keys('{}') c9, json_depth(j) c10, json_depth('[]') c11 FROM v;
-- | c1 | c2 | c3 | c4   | c5 | c6                        | c7         | c8   | c9 | c10 | c11
-- | 4  | 3  | 1  | NULL | 4  | ["a", "z", "x y", "list"] | ["n", "s"] | NULL | [] | 4   | 1
SELECT json_type(j) c1, json_type(j->'$.z') c2, json_type('1.0') c3, json_type('-1') c4, json_type('4294967296') c5, json_type('"a"') c6, json_type('true') c7, json_type('[]') c8, json_type(j->'$.none') c9 FROM v;
-- | c1     | c2   | c3     | c4      | c5               | c6     | c7      | c8    | c9
-- | OBJECT | NULL | DOUBLE | INTEGER | UNSIGNED INTEGER | STRING | BOOLEAN | ARRAY | NULL
SELECT json_contains(j, '2', '$.list') c1, json_contains(j, '{"a": {"n": 1.0}}') c2, json_contains('[1, [2, 3]]', '[2]') c3, json_contains('[1, [2, 3]]', '2') c4, json_contains('[1, 2]', '[[1]]') c5, json_contains('1', '[1]') c6, json_contains('[{"a": 1, "b": 2}]', '{"a": 1}') c7, json_contains('{"a": [1, 2]}', '{"a": 1}') c8, json_contains('[1]', '[]') c9, json_contains('[[1], [2]]', '[[1, 2]]') c10, json_contains('[{"a": 1}]', '1') c11, json_contains('["a"]', '"A"') c12, json_contains(j, '1', '$.none') c13, json_contains(j, NULL) c14, json_contains('[[{"a": 1}]]', '{"a": 1}') c15 FROM v;
-- | c1 | c2 | c3 | c4 | c5 | c6 | c7 | c8 | c9 | c10 | c11 | c12 | c13  | c14  | c15
-- | 1  | 1  | 1  | 1  | 0  | 0  | 1  | 1  | 1  | 0   | 0   | 0   | NULL | NULL | 1
SELECT json_overlaps('[1, [2]]', '2') c1, json_overlaps('{"a": 1}', '[{"a": 1}]') c2, json_overlaps('{"a": 1, "b": 1}', '{"a": 1}') c3, json_overlaps('[]', '[]') c4, 1 MEMBER OF (j->'$.list') c5, '1' MEMBER OF ('[1]') c6, NULL MEMBER OF ('[null]') c7, json_contains_path(j, 'all', '$.a', '$.b') c8, json_contains_path(j, 'ONE', '$.b', '$.z') c9, json_contains_path(j, 'one', '$.b', NULL) c10 FROM v;
-- | c1 | c2 | c3 | c4 | c5 | c6 | c7   | c8 | c9 | c10
-- | 0  | 1  | 1  | 0  | 1  | 0  | NULL | 0  | 1  | NULL
SELECT json_value(j, '$.a.s') c1, json_value(j, '$.z') c2, json_value(j, '$.list') c3, json_value(j, '$.list[*]') c4, json_value('[true]', '$[0]') c5, json_value(j, '$.a.n' RETURNING DECIMAL(4, 2)) c6, json_value(j, '$.a.s' RETURNING JSON) c7, json_value(j, '$.a.s' RETURNING SIGNED) c8, json_value('["2024-02-29"]', '$[0]' RETURNING DATE) c9 FROM v;
-- | c1 | c2   | c3          | c4   | c5   | c6   | c7    | c8   | c9
-- | é" | NULL | [1, 2, [3]] | NULL | true | 1.00 | "é\"" | NULL | 2024-02-29
SELECT json_search('["abc", {"a b": "abd", "x": "b"}]', 'all', 'ab%') c1, json_search('["abc", "abd"]', 'one', 'ab_') c2, json_search('[["abc"], "abd"]', 'all', 'ab_', NULL, '$[0]') c3, json_search(j, 'all', 'none') c4, json_quote('a"b') c5, json_unquote('"a') c6, replace(json_pretty('{"a": [1, {}], "b": []}'), '\n', '~') c7, json_array(1, 'a', NULL, true, d, j->'$.list') c8, json_array() c9, json_object('bb', n, 'c', NULL) c10, json_object() c11 FROM v;
-- | c1                       | c2     | c3        | c4   | c5     | c6 | c7                                        | c8                                              | c9 | c10                  | c11
-- | ["$[0]", "$[1].\"a b\""] | "$[0]" | "$[0][0]" | NULL | "a\"b" | "a | {~  "a": [~    1,~    {}~  ],~  "b": []~} | [1, "a", null, true, "2024-02-29", [1, 2, [3]]] | [] | {"c": null, "bb": 3} | {}

-- Rows of values
SELECT (n, d) IN ((1, '2024-02-29'), (3, '2024-02-29')) c1, (n, 1) NOT IN ((3, 2), (4, 1)) c2, (n, NULL) IN ((3, 1)) c3, (n, NULL) IN ((4, 1)) c4, (n, 1) = (3, 1) c5, (n, NULL) <> (4, 1) c6, (n, 1) < (3, 2) c7, (n, 2) >= (3, 2) c8, (n, NULL) > (2, 1) c9, (NULL, n) < (2, 0) c10, ROW(n, 1) = ROW(3, 1) c11 FROM v;
-- | c1 | c2 | c3   | c4 | c5 | c6 | c7 | c8 | c9 | c10  | c11
-- | 1  | 1  | NULL | 0  | 1  | 1  | 1  | 1  | 1  | NULL | 1
SELECT (n, 1) IN (SELECT 3, 1) c1, (n, 1) IN (SELECT 4, NULL) c2, (n, 1) IN (SELECT 3, NULL) c3, (n, NULL) NOT IN (SELECT 4, 1) c4, (n, NULL) NOT IN (SELECT 3, 1) c5, (n, 1) IN (SELECT 3 n, 1 UNION SELECT NULL, NULL) c6, (n, 2) IN (SELECT 2 n, 2) c7 FROM v;
-- | c1 | c2 | c3   | c4 | c5   | c6 | c7
-- | 1  | 0  | NULL | 1  | NULL | 1  | 0

-- MySQL has no ILIKE, and compares a duration with text as text.
SELECT j->>'$.a.s' ILIKE 'É_' a, j->>'$.a.s' NOT ILIKE 'É%' b, 'a%' ILIKE 'Ax%' ESCAPE 'x' c, NULL ILIKE 'a' e, sec_to_time(360000) > '99:00:00' f FROM v;
-- | a | b | c | e    | f
-- | 1 | 0 | 1 | NULL | 1
SELECT id FROM types WHERE `Odd Name` ILIKE 'IT%';
-- | id
-- | 0
SELECT sec_to_time((n - 1) * 200000) x FROM types ORDER BY x DESC LIMIT 2;
-- | x
-- | 111:06:40
-- | 55:33:20
SELECT id FROM types WHERE (id, n) IN (SELECT id, id FROM tiny WHERE id > 1) ORDER BY id;
-- | id
-- | 2
-- | 3

-- These stay conditions that Lance applies.
EXPLAIN SELECT n FROM v WHERE (n, d) IN ((1, '2024-01-01'), (2, '2024-01-01')) AND ts > DATE_SUB(NOW(), INTERVAL 1 DAY);
-- = contains (`n` = 2 AND `d` =
-- = contains `ts` > arrow_cast(

-- A column may have the name of a clock.
SELECT utc_time, length(UTC_TIME) b FROM (SELECT 7 utc_time) s;
-- | utc_time | b
-- | 7        | 8
SELECT timediff(now(), utc_timestamp) a;
-- | a
-- | 00:00:00
SET time_zone = '-03:30';
-- = ok
SELECT TIMEDIFF(NOW(), UTC_TIMESTAMP) a, time_format(timediff(now(), UTC_TIMESTAMP), '%H:%i') b;
-- | a         | b
-- | -03:30:00 | -03:30

SELECT json_length('{');
-- = error 1105 is not valid JSON
SELECT j->'a' FROM v;
-- = error 1105 A JSON path is not valid
SELECT json_keys(j, '$.*') FROM v;
-- = error 1105 must lead to one value
SELECT json_depth(concat(repeat('[', 200), repeat(']', 200)));
-- = error 1105 more than 100 levels
SELECT json_contains_path(j, 'some', '$') FROM v;
-- = error 1105 'one' or 'all'
SELECT period_add(202413, 1);
-- = error 1105 YYMM or YYYYMM
SELECT d + INTERVAL 1 DAY_MONTH FROM v;
-- = error 1105 Unknown unit of time
SELECT (1, 2);
-- = error 1105 can only be compared
SELECT (n, 2) IN (1, 2) FROM v;
-- = error 1105 A row of 2 values
SELECT json_contains(x, x) FROM (SELECT concat('[', repeat('[],', 20000), '1]') x) s;
-- = error 1105 pairs of values
SELECT json_search(concat('{"', repeat('k', 60000), '": [', repeat('"",', 2000), '1]}'), 'one', 'x');
-- = error 1105 narrow its path

-- Durations are ordered by their length, not as text.
SELECT min(d) a, max(d) b, max_by(s, d) c, count(DISTINCT d) n FROM (SELECT s, sec_to_time(s) d FROM UNNEST([600000, 120000, -60, -7200]) s) x;
-- | a | b | c | n
-- | -02:00:00 | 166:40:00 | 600000 | 4
