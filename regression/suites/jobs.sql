-- Asynchronous DDL, and the statements on jobs.

SET lance_index_async = true;
-- = ok
CREATE INDEX by_id ON items (id) USING BTREE;
-- = save job
WAIT LANCE INDEX JOB ${job};
-- = ok
SHOW LANCE INDEX JOB ${job};
-- = contains ${job}, ${catalog}, default, items, by_id, CREATE, COMMITTED
-- = contains 100%
CREATE INDEX IF NOT EXISTS by_id ON items (id) USING BTREE;
-- | JobId
CREATE INDEX by_id ON items (id) USING BTREE;
-- = error 5100

SET lance_index_async = false;
-- = ok
CREATE INDEX by_x ON archive.orders (x) USING BITMAP;
-- = ok
DROP INDEX by_id ON items;
-- = ok
SHOW LANCE INDEX JOBS FROM default WHERE TableName = "items" AND State = "COMMITTED";
-- = rows 2
SHOW LANCE INDEX JOBS FROM ${catalog}.archive;
-- = rows 1
SHOW LANCE INDEX JOBS FROM default ORDER BY JobId DESC LIMIT 1;
-- = contains DROP
SHOW LANCE INDEX JOBS WHERE Stat = "UNKNOWN";
-- = error 1105 did you mean 'State'

CANCEL LANCE INDEX JOB ${job};
-- = error 5110
RESOLVE LANCE INDEX JOB ${job} AS FORCE_RELEASE COMMENT 'not stuck at all';
-- = error 5110
RESOLVE LANCE INDEX JOB ${job} AS FORCE_RELEASE COMMENT ' ';
-- = error 5100
SHOW LANCE INDEX JOB 9000000000;
-- = error 5109
WAIT LANCE INDEX JOB 9000000000;
-- = error 5109
CANCEL LANCE INDEX JOB 9000000000;
-- = error 5109
