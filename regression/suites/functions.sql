-- Operators, conversions and functions in the engine.

SELECT id / 2 a, id DIV 2 b, -id MOD 2 c, id / 0 d, id % 0 e, cost * 0.1 f, cost DIV 1.25 g, small * 1000 h, huge + 1 i, '2' + id j, odd + odd k FROM types WHERE id = 3;
-- | a   | b | c  | d    | e    | f     | g | h    | i                    | j | k
-- | 1.5 | 1 | -1 | NULL | NULL | 0.375 | 3 | 2000 | 18446744073709551616 | 5 | 2
SELECT 1 + id * 2 << 1 a, id & 6 b, id ^ 1 c, id >> 1 d, odd XOR true e, NULL <=> n f, id IN (1, NULL) g, id = '3.0' h, ratio = 0.3 i, id IS TRUE j, bit_count(id) k FROM types WHERE id = 3;
-- | a  | b | c | d | e | f | g    | h | i | j | k
-- | 14 | 2 | 2 | 1 | 0 | 0 | NULL | 1 | 1 | 1 | 2
SELECT CASE id WHEN 1 THEN 'a' WHEN 3 THEN 4.50 END a, CASE WHEN id > 5 THEN 1 END b, if(id, cost, 1) c, ifnull(NULL, id) d, nullif(id, 3) e, greatest(id, 2.5) f, least(id, NULL) g, isnull(id) h FROM types WHERE id = 3;
-- | a    | b    | c    | d | e    | f   | g    | h
-- | 4.50 | NULL | 3.75 | 3 | NULL | 3.0 | NULL | 0
SELECT CAST(cost AS SIGNED) a, CAST('1.9' AS SIGNED INTEGER) b, CAST('x' AS DOUBLE) c, CONVERT(-id, UNSIGNED) d, CAST(id AS DECIMAL(5,2)) e, CAST(id / 3 AS CHAR) f, CAST(wall AS CHAR(4)) g, CONVERT(bytes USING utf8mb4) h, CAST('2024-02-30' AS DATE) i, CAST(wall AS DATETIME) j, CAST('[1, 2]' AS ARRAY<INT>) k FROM types WHERE id = 3;
-- | a | b | c    | d                    | e    | f | g    | h            | i    | j                   | k
-- | 4 | 1 | NULL | 18446744073709551613 | 3.00 | 1 | 1970 | x' OR '1'='1 | NULL | 1970-01-01 00:00:03 | [1, 2]
-- Stored text compares by bytes, and constants ignore case.
SELECT `Odd Name` LIKE 'X%' a, `Odd Name` COLLATE utf8mb4_general_ci LIKE 'X%' b, 'a' = 'A' c, BINARY 'a' = 'A' d, `Odd Name` REGEXP '^x.*1$' e, `Odd Name` NOT RLIKE 'or' f, '5%' LIKE '_!%' ESCAPE '!' g, `Odd Name` LIKE concat('x', left('%', id)) h FROM types WHERE id = 3;
-- | a | b | c | d | e | f | g | h
-- | 0 | 1 | 1 | 0 | 1 | 1 | 1 | 1
SELECT concat(id, '-', ratio, '-', day, '-', odd) a, concat(id, NULL) b, concat_ws('+', id, NULL, 'é') c, length('é') d, char_length('é') e, ucase('é') f, reverse('abc') g, ascii('é') h, ascii('') i, format(1234.567, 2) j, length(uuid()) k, bit_length('a') l FROM types WHERE id = 3;
-- | a                  | b    | c   | d | e | f | g   | h   | i | j        | k  | l
-- | 3-0.3-1970-01-04-1 | NULL | 3+é | 2 | 1 | É | cba | 195 | 0 | 1,234.57 | 36 | 8
SELECT substring('hello', 2, id) a, substring('hello' FROM -2) b, length(substr('hello', 0)) c, length(mid('hello', 2, -1)) d, left('hello', id) e, right('hello', id) f, trim(LEADING 'ab' FROM 'ababba') g, trim(BOTH '.' FROM '..a.') h, length(rtrim(' a ')) i, substring_index('a.b.c', '.', -2) j, split_part('a.b', '.', 2) k, elt(2, 'a', 'b') l FROM types WHERE id = 3;
-- | a   | b  | c | d | e   | f   | g  | h | i | j   | k | l
-- | ell | lo | 0 | 0 | hel | llo | ba | a | 2 | b.c | b | b
SELECT locate('L', 'hello') a, locate('l', 'hello', 4) b, instr(`Odd Name`, 'or') c, strcmp('a', 'b') d, find_in_set('b', 'a,b') e, field(id, 1, 3) f, starts_with('ab', 'a') g, ends_with('ab', 'a') h, regexp_extract('a12', '([0-9])2', 1) i, regexp_replace('a1b2', '[0-9]', '-') j, replace('aXa', 'a', `Odd Name`) = concat(bytes, 'X', bytes) k FROM types WHERE id = 3;
-- | a | b | c | d  | e | f | g | h | i | j    | k
-- | 3 | 4 | 0 | -1 | 2 | 2 | 1 | 0 | 1 | a-b- | 1
SELECT repeat('ab', id) a, length(space(id)) b, lpad(id, 3, '0') c, rpad('abc', 2, '') d, lpad('a', 2, '') e, hex(255) f, hex('a') g, unhex('61') h, left(md5('a'), 8) i, left(sha1('a'), 8) j, to_base64('a') k, from_base64('YQ==') l FROM types WHERE id = 3;
-- | a      | b | c   | d  | e    | f  | g  | h | i        | j        | k    | l
-- | ababab | 3 | 003 | ab | NULL | FF | 61 | a | 0cc175b9 | 86f7e437 | YQ== | a
SELECT json_extract('{"a": ["x"]}', '$.a') a, json_unquote(json_extract('{"a": "x"}', '$.a')) b, get_json_string('{"a": "x"}', '$.a') c, json_valid('{') d FROM types WHERE id = 3;
-- | a     | b | c | d
-- | ["x"] | x | x | 0
SELECT abs(-cost) a, sign(-id) b, ceil(cost) c, floor(-ratio) d, round(cost, 1) e, round(1250, -2) f, truncate(cost, 1) g, sqrt(-id) h, pow(id, 2) i, log(2, 8) j, ln(0) k, asin(id) l, degrees(pi()) m, rand() < 1 n, mod(id, 2) o FROM types WHERE id = 3;
-- | a    | b  | c | d  | e   | f    | g   | h    | i | j | k    | l    | m   | n | o
-- | 3.75 | -1 | 4 | -1 | 3.8 | 1300 | 3.7 | NULL | 9 | 3 | NULL | NULL | 180 | 1 | 1
SELECT day + INTERVAL 1 MONTH a, date_sub(day, INTERVAL id HOUR) b, date_add('2024-01-31', INTERVAL 1 MONTH) c, adddate(day, -1) d, years_add(day, 1) e, timestampadd(QUARTER, 1, day) f, datediff(day, wall) g, timestampdiff(HOUR, wall, day) h, date_trunc(moment, 'day') i, last_day(day) j, wall + INTERVAL 0.5 SECOND k FROM types WHERE id = 3;
-- | a          | b                   | c          | d          | e          | f          | g | h  | i                   | j          | k
-- | 1970-02-04 | 1970-01-03 21:00:00 | 2024-02-29 | 1970-01-03 | 1971-01-04 | 1970-04-04 | 3 | 71 | 1970-01-01 00:00:00 | 1970-01-31 | 1970-01-01 00:00:03.500000
SELECT year(day) a, extract(DAY FROM day) b, second(clock) c, microsecond(wall) d, dayofweek(day) e, weekday(day) f, week(day) g, weekofyear(day) h, dayname(day) i, monthname(day) j, to_days(day) k, time(moment) l, timestamp(day) m FROM types WHERE id = 3;
-- | a    | b | c | d | e | f | g | h | i      | j       | k      | l        | m
-- | 1970 | 4 | 3 | 0 | 1 | 6 | 1 | 1 | Sunday | January | 719531 | 03:00:00 | 1970-01-04 00:00:00
SELECT date_format(wall, '%e %b %Y, %T') a, str_to_date('31/01/2024', '%d/%m/%Y') b, from_unixtime(86400, '%d') c, curdate() > day d, CURRENT_TIMESTAMP > moment e, abs(unix_timestamp() - unix_timestamp(utc_timestamp())) < 60 f, length(curtime()) g FROM types WHERE id = 3;
-- | a                    | b          | c  | d | e | f | g
-- | 1 Jan 1970, 00:00:03 | 2024-01-31 | 02 | 1 | 1 | 1 | 8
SET time_zone = 'Asia/Tokyo';
-- = ok
SELECT coalesce(moment) a, hour(moment) b, moment = '1970-01-01 12:00:00' c, unix_timestamp(moment) d, unix_timestamp(wall) e, from_unixtime(0) f FROM types WHERE id = 3;
-- | a                   | b  | c | d     | e      | f
-- | 1970-01-01 12:00:00 | 12 | 1 | 10800 | -32397 | 1970-01-01 09:00:00
SET time_zone = '-02:30';
-- = ok
SELECT hour(moment) a, unix_timestamp(wall) b FROM types WHERE id = 3;
-- | a | b
-- | 0 | 9003
SELECT pair[1] a, pair[-1] b, pair[3] c, size(pair) d, array_contains(pair, 4.0) e, array_contains(pair, 3.5) f, array_position(pair, 4) g, array_sum(pair) h, array_avg(pair) i, array_max(pair) j, array_join(pair, '-') k, arrays_overlap(pair, [4, 5]) l FROM types WHERE id = 3;
-- | a | b | c    | d | e | f | g | h | i   | j | k   | l
-- | 3 | 4 | NULL | 2 | 1 | 0 | 2 | 7 | 3.5 | 4 | 3-4 | 1
SELECT [meta][1].rank a, struct_element(meta, 'RANK') b, coalesce(meta) c, array_sort([2.5, NULL, 1]) d, array_slice(array_concat(pair, pair), 2, 2) e, split_by_string('a,b', ',') f, [] g, l2_distance(pair, [0, 0]) h, inner_product(pair, '[1, 2]') i, cosine_distance(pair, [-4, 3]) j FROM types WHERE id = 3;
-- | a  | b  | c           | d                | e      | f          | g  | h | i  | j
-- | 30 | 30 | {"rank":30} | [null, 1.0, 2.5] | [4, 3] | ["a", "b"] | [] | 5 | 11 | 1

-- Lance would multiply decimals in floating point, so this filter is the engine's.
SELECT id FROM types WHERE cost * 0.1 + 0.2 = 0.575 AND id * 0.1 = 0.3;
-- | id
-- | 3
SELECT id FROM types WHERE n ORDER BY -n LIMIT 1;
-- | id
-- | 3

-- Text stays text, and only listed functions exist.
SELECT reverse(reverse('\'); SELECT $1 -- \\')) t, char_length(reverse('a\0b')) n;
-- | t                  | n
-- | '); SELECT $1 -- \ | 3
SELECT reverse('ab') AS `"; SELECT 1`;
-- | "; SELECT 1
-- | ba
SELECT current_setting('threads');
-- = error 1105 Function current_setting is not supported
SELECT * FROM history, duckdb_settings();
-- = error 1105 Unknown table function
SELECT lenght(title) FROM items;
-- = error 1105 did you mean 'length'
SELECT left(title) FROM items;
-- = error 1105 takes 2 argument(s), not 1
SELECT CAST(id AS BLOB) FROM items;
-- = error 1105 Unknown type
SELECT id + 9223372036854775807 FROM items;
-- = error 1105 Overflow
SELECT repeat(title, 100000) FROM items;
-- = error 1105 at most 65536 characters
SELECT l2_distance(embedding, [1]) FROM items;
-- = error 1105 dimensions
SELECT title REGEXP '(' FROM items;
-- = error 1105 missing )
SELECT day > 'soon' FROM types;
-- = error 1105 is not a date
SELECT day + INTERVAL 1 FORTNIGHT FROM types;
-- = error 1105 Unknown unit
