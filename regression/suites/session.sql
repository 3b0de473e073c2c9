-- Variables, and what drivers send by themselves.

SELECT @@query_timeout a, @@lance_index_async b, @@session.time_zone c, @@performance_schema d, @@have_query_cache e;
-- | a    | b | c   | d | e
-- | 3600 | 0 | UTC | 0 | NO
SET query_timeout = 30 * 60, SESSION time_zone = '+8:00', @@lance_index_async = ON;
-- = ok
SHOW VARIABLES WHERE Variable_name IN ('query_timeout', 'time_zone', 'lance_index_async');
-- | Variable_name     | Value
-- | lance_index_async | 1
-- | query_timeout     | 1800
-- | time_zone         | +08:00

-- One bad assignment undoes the others.
SET query_timeout = 60, time_zone = 'Mars/Olympus';
-- = error 1231 time_zone
SHOW WARNINGS;
-- | Level | Code | Message
-- | Error | 1231 | *
SELECT @@query_timeout a, @@global.query_timeout b;
-- | a    | b
-- | 1800 | 3600
SET query_timeuot = 1;
-- = error 1193 did you mean 'query_timeout'
SET query_timeout = 0;
-- = error 1231
SET GLOBAL query_timeout = 1;
-- = error 1105 SET PROPERTY FOR
SET GLOBAL time_zone = 'UTC';
-- = error 1105 run SET time_zone = ... in each session
SET sql_mode = 'NO_BACKSLASH_ESCAPES';
-- = error 1231

SET sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES'), NAMES utf8mb4 COLLATE utf8mb4_bin;
-- = ok
START TRANSACTION;
-- = ok
ROLLBACK;
-- = ok
SET sql_select_limit = 2;
-- = ok
SELECT id FROM items;
-- = rows 2
SET sql_select_limit = DEFAULT;
-- = ok
SELECT id FROM items;
-- = rows 2048
select $$;
-- = error 1064

ADMIN SET FRONTEND CONFIG ("query_port"="1");
-- = error 1105 restart
ADMIN SET FRONTEND CONFIG ("lance_index_max_num_partition"="1");
-- = error 1105 did you mean
ADMIN SET FRONTEND CONFIG ("lance_index_max_num_partitions"="0");
-- = error 1105 lance_index_max_num_partitions

-- User variables, and statements prepared in SQL.
SET @low = 2, @text = "it's";
-- = ok
PREPARE p FROM 'SELECT ? + 1 a, ? b, @LOW c, @unset d';
-- = ok
EXECUTE p USING @low, @text;
-- | a | b    | c | d
-- | 3 | it's | 2 | NULL
EXECUTE p USING 1;
-- = error 1210 needs 2 values
DEALLOCATE PREPARE p;
-- = ok
EXECUTE p USING 1, 2;
-- = error 1243
