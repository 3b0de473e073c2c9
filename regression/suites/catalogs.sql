-- Catalogs are created, changed and dropped, and bad properties change nothing.

CREATE CATALOG ${catalog}_b PROPERTIES ("type"="lance", "warehouse"="${uri}/archive"${storage});
-- = ok
CREATE CATALOG ${catalog}_b PROPERTIES ("type"="lance", "warehouse"="${warehouse}"${storage});
-- = error 1105 already exists
CREATE CATALOG IF NOT EXISTS ${catalog}_b PROPERTIES ("type"="lance", "warehouse"="${warehouse}"${storage});
-- = ok
SHOW CATALOGS LIKE '${catalog}%';
-- | CatalogId | CatalogName  | Type  | IsCurrent | CreateTime | Warehouse
-- | *         | ${catalog}   | lance | Yes       | *          | ${warehouse}
-- | *         | ${catalog}_b | lance | No        | *          | ${warehouse}/archive
SWITCH ${catalog}_b;
-- = ok
SHOW TABLES;
-- | Tables_in_default
-- | orders
SELECT count(*) FROM orders;
-- | count(*)
-- | 3

ALTER CATALOG ${catalog}_b SET PROPERTIES ("warehouse"="${warehouse}", "lance.namespace.root_database"="top");
-- = ok
SHOW DATABASES;
-- | Database
-- | archive
-- | top
SELECT count(*) FROM top.orders;
-- = error 1051
ALTER CATALOG ${catalog}_b SET PROPERTIES ("wharehouse"="/elsewhere");
-- = error 1105 did you mean 'warehouse'
SHOW CREATE CATALOG ${catalog}_b;
-- = contains "warehouse" = "${warehouse}"

DROP CATALOG ${catalog}_b;
-- = ok
DROP CATALOG ${catalog}_b;
-- = error 1105
DROP CATALOG IF EXISTS ${catalog}_b;
-- = ok
SWITCH ${catalog}_b;
-- = error 1105
CREATE INDEX i ON ${catalog}_b.top.items (id) USING BTREE;
-- = error 1105

CREATE CATALOG ${catalog}_c PROPERTIES ("type"="hive", "warehouse"="${warehouse}");
-- = error 1105 must be lance
CREATE CATALOG ${catalog}_c PROPERTIES ("type"="lance");
-- = error 1105 warehouse
CREATE CATALOG ${catalog}_c PROPERTIES ("type"="lance", "warehouse"="datasets");
-- = error 1105 absolute path
SHOW CATALOGS WHERE CatalogName = '${catalog}_c';
-- = rows 0
