-- Properties of S3 and REST catalogs are checked, and secrets are masked. Nothing here is ever connected to.

CREATE CATALOG ${catalog}_s PROPERTIES ("type"="lance", "warehouse"="s3://lake/a");
-- = error 1105 s3.endpoint
CREATE CATALOG ${catalog}_s PROPERTIES ("type"="lance", "warehouse"="s3://lake/a", "s3.endpoint"="http://127.0.0.1:1");
-- = error 1105 s3.access_key
CREATE CATALOG ${catalog}_s PROPERTIES ("type"="lance", "warehouse"="s3://key:secret@lake/a");
-- = error 1105 s3://bucket/directory
CREATE CATALOG ${catalog}_s PROPERTIES ("type"="lance", "warehouse"="oss://lake/a");
-- = error 1105 oss:// are not supported
CREATE CATALOG ${catalog}_s PROPERTIES ("type"="lance", "warehouse"="s3://lake//a/", "s3.endpoint"="http://127.0.0.1:1", "s3.region"="us-east-1", "s3.access_key"="hunter1", "s3.secret_key"="hunter2", "s3.session_token"="hunter3");
-- = ok
SHOW CATALOGS LIKE '${catalog}_s';
-- = contains s3://lake/a
SHOW CREATE CATALOG ${catalog}_s;
-- = lacks hunter
-- = contains "s3.session_token" = "***"
ALTER CATALOG ${catalog}_s SET PROPERTIES ("s3.access_key"="hunter4", "s3.secret_key"="hunter5");
-- = ok
SHOW CREATE CATALOG ${catalog}_s;
-- = lacks s3.session_token
ALTER CATALOG ${catalog}_s SET PROPERTIES ("s3.secret_key"="***");
-- = error 1105 mask
ALTER CATALOG ${catalog}_s SET PROPERTIES ("s3.secret_key"="");
-- = error 1105 Give both
ALTER CATALOG ${catalog}_s SET PROPERTIES ("s3.credentials_provider_type"="DEFAULT");
-- = error 1105 exclude each other
ALTER CATALOG ${catalog}_s SET PROPERTIES ("s3.endpoint"="http://me:hunter@127.0.0.1:1");
-- = error 1105 without user
ALTER CATALOG ${catalog}_s SET PROPERTIES ("warehouse"="s3://lake/a/../b");
-- = error 1105 s3://bucket/directory
ALTER CATALOG ${catalog}_s SET PROPERTIES ("lance.rest.uri"="http://127.0.0.1:1");
-- = error 1105 lance.catalog.type
DROP CATALOG ${catalog}_s;
-- = ok

CREATE CATALOG ${catalog}_r PROPERTIES ("type"="lance", "lance.catalog.type"="rest");
-- = error 1105 lance.rest.uri
CREATE CATALOG ${catalog}_r PROPERTIES ("type"="lance", "lance.catalog.type"="rest", "lance.rest.uri"="http://127.0.0.1:1", "lance.rest.header.x-a"="hunter1");
-- = ok
ALTER CATALOG ${catalog}_r SET PROPERTIES ("warehouse"="/data");
-- = error 1105 no 'warehouse'
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.uri"="http://127.0.0.1:1/?key=hunter");
-- = error 1105 without user, query or fragment
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.security.type"="bearer");
-- = error 1105 lance.rest.bearer-token
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.api-key"="hunter2");
-- = error 1105 is api_key
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.header.Authorization"="hunter2");
-- = error 1105 cannot set the header
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.header.x-a"="a\r\nb: c");
-- = error 1105 printable ASCII
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.url"="http://127.0.0.1:1");
-- = error 1105 did you mean 'lance.rest.uri'
ALTER CATALOG ${catalog}_r SET PROPERTIES ("lance.rest.security.type"="api_key", "lance.rest.api-key"="hunter2");
-- = ok
SHOW CREATE CATALOG ${catalog}_r;
-- = lacks hunter
CREATE INDEX i ON ${catalog}_r.default.t (x) USING BTREE;
-- = error 5101
DROP CATALOG ${catalog}_r;
-- = ok
