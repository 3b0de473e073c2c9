// No rule is left-recursive, and only parentheses, brackets and CASE nest: SqlText and Expectations rely on both.
grammar Sql;

options { caseInsensitive = true; }

import Write, Select;

// The < that opens a nested type. Spellings tells it from a comparison, and bounds how deep types nest.
tokens { OPEN_TYPE }

singleStatement : statement? ';'* EOF ;
singleExpression : expression EOF ;
singleName : name EOF ;

statement
    : CREATE CATALOG ifNotExists? identifier (COMMENT STRING)? PROPERTIES properties     # createCatalog
    | ALTER CATALOG identifier SET PROPERTIES properties                                 # alterCatalog
    | DROP CATALOG ifExists? identifier                                                  # dropCatalog
    | SHOW CATALOGS rowFilter?                                                           # showCatalogs
    | SHOW CREATE CATALOG identifier                                                     # showCreateCatalog
    | SWITCH identifier                                                                  # switchCatalog
    | USE name                                                                           # use
    | SHOW (DATABASES | SCHEMAS) ((FROM | IN) identifier)? rowFilter?                    # showDatabases
    | SHOW FULL? TABLES ((FROM | IN) name)? rowFilter?                                   # showTables
    | SHOW TABLE STATUS ((FROM | IN) name)? rowFilter?                                   # showTableStatus
    | SHOW CREATE DATABASE ifNotExists? name                                             # showCreateDatabase
    | SHOW CREATE TABLE name                                                             # showCreateTable
    | (DESC | DESCRIBE) name                                                             # describe
    | SHOW FULL? (COLUMNS | FIELDS) tableIn rowFilter?                                   # showColumns
    | REFRESH kind=(CATALOG | DATABASE | TABLE) name                                     # refresh

    | CREATE (OR REPLACE)? INDEX ifNotExists? index=identifier? ON allTables? target=name
        (USING using=identifier indexColumns | indexColumns (USING using=identifier)?)
        ((PROPERTIES | WITH) properties)? (COMMENT STRING)?                              # createIndex
    | DROP INDEX ifExists? identifier ON allTables? name                                 # dropIndex
    | BUILD INDEX identifier ON name                                                     # buildIndex
    | CHECK INDEX identifier ON name                                                     # checkIndex
    | WARM UP INDEX identifier ON name                                                   # warmUp
    | ALTER INDEX identifier ON name SET PROPERTIES properties                           # alterIndex
    | OPTIMIZE TABLE? name FULL? (WITH properties)?                                                      # optimize
    | VACUUM TABLE? name retention? (WITH properties)? (DRY RUN)?                                        # vacuum
    | ALTER kind=(CATALOG | DATABASE | TABLE) name (SET UPKEEP properties FORCE? | UNSET UPKEEP)         # alterUpkeep
    | ALTER TABLE name (ADD | DROP) (INDEX | KEY) ~';'*                                  # alterTableIndex
    | SHOW (INDEX | INDEXES | KEY | KEYS) tableIn (WHERE expression)?                    # showIndex

    | SHOW LANCE INDEX JOBS ((FROM | IN) name)? (WHERE expression)? orderBy? limit?      # showJobs
    | SHOW LANCE INDEX JOB INTEGER                                                       # showJob
    | WAIT LANCE INDEX JOB INTEGER                                                       # waitJob
    | CANCEL LANCE INDEX JOB INTEGER                                                     # cancelJob
    | RESOLVE LANCE INDEX JOB INTEGER AS FORCE_RELEASE COMMENT STRING                    # resolveJob

    | SHOW BACKENDS                                                                      # showBackends
    | SHOW FRONTENDS                                                                     # showFrontends
    | ALTER SYSTEM verb=(ADD | DROP | DECOMMISSION) BACKEND STRING (',' STRING)*         # alterBackends
    | ALTER SYSTEM verb=(ADD | DROP) (FOLLOWER | FRONTEND) STRING                        # alterFrontends
    | ADMIN BACKUP JOURNAL                                                               # backUpJournal
    | ADMIN SET FRONTEND CONFIG properties                                               # setConfig
    | ADMIN? SHOW FRONTEND CONFIG rowFilter?                                             # showConfig
    | SHOW FULL? PROCESSLIST                                                             # showProcesslist
    | KILL (QUERY | CONNECTION)? INTEGER                                                 # kill

    | account                                                                            # accountStatement

    | write                                                                              # writeStatement
  | SET scope? TRANSACTION transactionMode (',' transactionMode)*                      # setTransaction
    | SET assignment (',' assignment)*                                                   # setVariables
    | PREPARE identifier FROM (STRING | variable)                                    # prepare
    | EXECUTE identifier (USING expression (',' expression)*)?                           # execute
    | (DEALLOCATE | DROP) PREPARE identifier                                             # deallocate
    | SHOW COLLATION rowFilter?                                                          # showCollation
    | SHOW scope? STATUS rowFilter?                                                      # showStatus
    | SHOW topic rowFilter?                                                              # showTopic
    | SHOW scope? VARIABLES rowFilter?                                                   # showVariables
    | SHOW (WARNINGS | ERRORS) limit?                                                    # showWarnings
    | ((BEGIN | COMMIT | ROLLBACK) WORK? | START TRANSACTION transactionMode?)           # transaction

    | (EXPLAIN ANALYZE?)? query                                                          # select
    ;

account
    : CREATE USER ifNotExists? user (IDENTIFIED BY STRING)?                              # createUser
    | ALTER USER ifExists? user IDENTIFIED BY STRING                                     # alterUser
    | SET PASSWORD (FOR user)? '=' (PASSWORD '(' STRING ')' | STRING)                    # setPassword
    | SET PROPERTY (FOR user)? property (',' property)*                                  # setProperty
    | SHOW PROPERTY (FOR user)? rowFilter?                                               # showProperty
    | DROP USER ifExists? user                                                           # dropUser
    | GRANT privileges TO user                                                           # grant
    | REVOKE privileges FROM user                                                        # revoke
    | SHOW (ALL GRANTS | GRANTS (FOR user ('(' ')')?)?)                                  # showGrants
    | CREATE API KEY key=word (FOR user)?                                        # createApiKey
    | DROP API KEY ifExists? key=word                                            # dropApiKey
    | SHOW API KEYS                                                              # showApiKeys
    ;
user : who=word ('@' host=word)? ;
privileges : privilege (',' privilege)* ON level ('.' level)* ;
privilege : SELECT | ALL PRIVILEGES? | identifier ;
level : '*' | identifier ;

topic
    : STORAGE? ENGINES | CHARSET | CHARACTER SET | PRIVILEGES | PLUGINS | (PROCEDURE | FUNCTION) STATUS
    | (FULL? TRIGGERS | EVENTS) ((FROM | IN) name)?
    ;

indexColumns : '(' name operators=identifier? (',' name)* ')' ;
retention : RETAIN INTEGER unit=identifier FORCE? ;
ifExists : IF EXISTS ;
ifNotExists : IF NOT EXISTS ;
tableIn : (FROM | IN) target=name ((FROM | IN) database=name)? ;
rowFilter : LIKE STRING | WHERE expression ;
properties : '(' (property (',' property)* ','?)? ')' ;
property : (STRING | identifier) '=' propertyValue ;
propertyValue : STRING | '-'? (INTEGER | DECIMAL) | TRUE | FALSE ;

scope : GLOBAL | SESSION | LOCAL ;
allTables : ALL TABLES IN (CATALOG | DATABASE) ;
transactionMode
    : ISOLATION LEVEL isolation
    | READ (ONLY | WRITE)
    ;
isolation : READ (COMMITTED | UNCOMMITTED) | REPEATABLE READ | SERIALIZABLE ;
assignment
    : (NAMES | CHARSET | CHARACTER SET) word (COLLATE word)?     # setNames
    | (scope? identifier | variable) ('=' | ':=') (ON | expression)  # setVariable
    ;
variable : '@@' (scope '.')? identifier | own='@' identifier ;

statementWord
    : BACKEND | BACKUP | DEALLOCATE | DECOMMISSION | EXECUTE | FOLLOWER | JOURNAL | PREPARE | SYSTEM
    | BUILD | CHECK | GRANT | GRANTS | IDENTIFIED | PASSWORD | PRIVILEGES | REVOKE | TO | USER
    | DRY | FORCE | OPTIMIZE | RETAIN | RUN | UNSET | UPKEEP | VACUUM | API | UP | WARM | COLLATION
    | ANALYZE | ENGINES | EVENTS | FUNCTION | PLUGINS | PROCEDURE | PROPERTY | STATUS | STORAGE | TRIGGERS
  | writeWord ;

API: 'API'; BACKEND: 'BACKEND'; BACKUP: 'BACKUP'; JOURNAL: 'JOURNAL'; DECOMMISSION: 'DECOMMISSION'; FOLLOWER: 'FOLLOWER'; SYSTEM: 'SYSTEM';
BUILD: 'BUILD'; CHECK: 'CHECK'; DEALLOCATE: 'DEALLOCATE'; EXECUTE: 'EXECUTE'; PREPARE: 'PREPARE';
GRANT: 'GRANT'; GRANTS: 'GRANTS'; IDENTIFIED: 'IDENTIFIED'; PASSWORD: 'PASSWORD';
PRIVILEGES: 'PRIVILEGES'; REVOKE: 'REVOKE'; TO: 'TO'; USER: 'USER';
DRY: 'DRY';
FORCE: 'FORCE';
OPTIMIZE: 'OPTIMIZE';
RETAIN: 'RETAIN';
RUN: 'RUN';
UNSET: 'UNSET';
UPKEEP: 'UPKEEP';
VACUUM: 'VACUUM';
UP: 'UP';
COLLATION: 'COLLATION';
WARM: 'WARM';
ANALYZE: 'ANALYZE'; ENGINES: 'ENGINES'; EVENTS: 'EVENTS'; FUNCTION: 'FUNCTION'; PLUGINS: 'PLUGINS'; PROCEDURE: 'PROCEDURE';
PROPERTY: 'PROPERTY'; STATUS: 'STATUS'; STORAGE: 'STORAGE'; TRIGGERS: 'TRIGGERS';
