-- Aggregates, DISTINCT, GROUP BY, HAVING and windows.

SELECT category, count(*), count(note), sum(id), min(title) FROM items GROUP BY category ORDER BY 1 LIMIT 2;
-- | category | count(*) | count(note) | sum(id) | min(title)
-- | books    | 410      | 273         | 419225  | widget 0
-- | games    | 410      | 273         | 419635  | widget 1
SELECT count(*) c, count(n) n, sum(n) s, avg(n) a, sum(cost) d, max(day) m, sum(odd) o FROM types;
-- | c | n | s | a   | d    | m          | o
-- | 5 | 4 | 6 | 1.5 | 7.50 | 1970-01-04 | 2
SELECT count(*) c, sum(id) s, min(title) m, group_concat(title) g FROM items WHERE id < 0;
-- | c | s    | m    | g
-- | 0 | NULL | NULL | NULL
SELECT count(*) + 1 c FROM items;
-- | c
-- | 2049
SELECT count(DISTINCT category) a, count(DISTINCT category, id % 2) b, count(DISTINCT id, note) c FROM items;
-- | a | b  | c
-- | 5 | 10 | 1365
SELECT DISTINCT odd FROM types ORDER BY odd;
-- | odd
-- | NULL
-- | 0
-- | 1
SELECT odd, count(*) c FROM types GROUP BY 1 ORDER BY odd DESC;
-- | odd  | c
-- | 1    | 2
-- | 0    | 2
-- | NULL | 1
SELECT id % 3 + 1 AS k, count(*) c FROM items GROUP BY id % 3 HAVING c > 682 ORDER BY -k;
-- | k | c
-- | 2 | 683
-- | 1 | 683
SELECT upper(category) u FROM items GROUP BY u HAVING max(id) = 2047;
-- | u
-- | GARDEN
SELECT category FROM items GROUP BY category ORDER BY sum(id) DESC LIMIT 1;
-- | category
-- | garden
SELECT meta.rank, count(*) c FROM types GROUP BY meta.rank ORDER BY 1 DESC LIMIT 1;
-- | rank | c
-- | 40   | 1
SELECT x % 2 k, sum(x) s FROM history GROUP BY k WITH ROLLUP ORDER BY k;
-- | k    | s
-- | NULL | 10
-- | 0    | 6
-- | 1    | 4
SELECT group_concat(id ORDER BY id DESC SEPARATOR '-') a, group_concat(DISTINCT id DIV 2 * 5 ORDER BY id DIV 2 * 5) b FROM history;
-- | a         | b
-- | 4-3-2-1-0 | 0,5,10
SELECT array_agg(x ORDER BY x) a, max_by(id, -x) b, median(x) c, percentile(x, 0.25) d, variance(x) e, var_samp(x) f, bit_or(x) g, count_if(x > 2) h FROM history;
-- | a               | b | c | d | e | f   | g | h
-- | [0, 1, 2, 3, 4] | 0 | 2 | 1 | 2 | 2.5 | 7 | 2
SELECT min_by(id, -x) a, round(stddev(x), 3) b, round(stddev_samp(x), 3) c, round(corr(x, y)) d, ndv(x) e, any_value(1) f, bit_and(x) g, bit_xor(x) h FROM history;
-- | a | b     | c     | d | e | f | g | h
-- | 4 | 1.414 | 1.581 | 1 | 5 | 1 | 0 | 4
-- Without groups, HAVING filters rows, and an alias hides a column.
SELECT id * 10 AS x FROM history HAVING x > 30;
-- | x
-- | 40

SELECT id, row_number() OVER (PARTITION BY id % 2 ORDER BY id DESC) r, sum(x) OVER (ORDER BY id) s, lag(x, 1, -1) OVER (ORDER BY id) l, sum(x) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) w FROM history ORDER BY id LIMIT 3;
-- | id | r | s | l  | w
-- | 0  | 3 | 0 | -1 | 1
-- | 1  | 2 | 1 | 0  | 3
-- | 2  | 2 | 3 | 1  | 6
SELECT ntile(2) OVER (ORDER BY id) a, lead(x) OVER (ORDER BY id) b, first_value(x) OVER (ORDER BY id DESC) c, nth_value(x, 2) OVER (ORDER BY id DESC) d, cume_dist() OVER (ORDER BY id) e FROM history ORDER BY id LIMIT 1;
-- | a | b | c | d | e
-- | 1 | 1 | 4 | 3 | 0.2
SELECT category, rank() OVER (ORDER BY count(*) DESC) r FROM items GROUP BY category ORDER BY r DESC, 1 LIMIT 1;
-- | category | r
-- | music    | 4
SELECT id FROM (SELECT id, count(*) OVER (PARTITION BY category) c FROM items) t WHERE c = 409;
-- = rows 818

SELECT title, count(*) FROM items GROUP BY category;
-- = error 1105 Column 'title' can differ within a group
SELECT id FROM items WHERE sum(id) > 1;
-- = error 1105 cannot stand in WHERE
SELECT sum(max(id)) FROM items;
-- = error 1105 another aggregate
SELECT DISTINCT category FROM items ORDER BY id;
-- = error 1105 must be in the select list
SELECT rank() FROM items;
-- = error 1105 needs OVER
SELECT sum(embedding) FROM items;
-- = error 1105 array<float>
