// No rule is left-recursive, and only parentheses nest: SqlText and Expectations rely on both.
grammar Sql;

options { caseInsensitive = true; }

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
    | (DESC | DESCRIBE) name                                                             # describe
    | SHOW FULL? (COLUMNS | FIELDS) tableIn rowFilter?                                   # showColumns
    | REFRESH kind=(CATALOG | DATABASE | TABLE) name                                     # refresh

    | CREATE (OR REPLACE)? INDEX ifNotExists? index=identifier ON target=name
        '(' columns+=name (',' columns+=name)* ')' (USING using=identifier)?
        (PROPERTIES properties)? (COMMENT STRING)?                                       # createIndex
    | DROP INDEX ifExists? identifier ON name                                            # dropIndex
    | ALTER TABLE name (ADD | DROP) (INDEX | KEY) ~';'*                                  # alterTableIndex
    | SHOW (INDEX | INDEXES | KEY | KEYS) tableIn (WHERE expression)?                    # showIndex

    | SHOW LANCE INDEX JOBS ((FROM | IN) name)? (WHERE expression)? orderBy? limit?      # showJobs
    | SHOW LANCE INDEX JOB INTEGER                                                       # showJob
    | WAIT LANCE INDEX JOB INTEGER                                                       # waitJob
    | CANCEL LANCE INDEX JOB INTEGER                                                     # cancelJob
    | RESOLVE LANCE INDEX JOB INTEGER AS FORCE_RELEASE COMMENT STRING                    # resolveJob

    | SHOW BACKENDS                                                                      # showBackends
    | SHOW FRONTENDS                                                                     # showFrontends
    | ADMIN SET FRONTEND CONFIG properties                                               # setConfig
    | ADMIN? SHOW FRONTEND CONFIG rowFilter?                                             # showConfig
    | SHOW FULL? PROCESSLIST                                                             # showProcesslist
    | KILL (QUERY | CONNECTION)? INTEGER                                                 # kill

    | SET scope? TRANSACTION transactionMode (',' transactionMode)*                      # setTransaction
    | SET assignment (',' assignment)*                                                   # setVariables
    | SHOW scope? VARIABLES rowFilter?                                                   # showVariables
    | SHOW (WARNINGS | ERRORS) limit?                                                    # showWarnings
    | ((BEGIN | COMMIT | ROLLBACK) WORK? | START TRANSACTION transactionMode?)           # transaction

    | EXPLAIN? query                                                                     # select
    ;

ifExists : IF EXISTS ;
ifNotExists : IF NOT EXISTS ;
tableIn : (FROM | IN) target=name ((FROM | IN) database=name)? ;
rowFilter : LIKE STRING | WHERE expression ;
properties : '(' (property (',' property)* ','?)? ')' ;
property : (STRING | identifier) '=' propertyValue ;
propertyValue : STRING | '-'? (INTEGER | DECIMAL) | TRUE | FALSE ;

scope : GLOBAL | SESSION | LOCAL ;
transactionMode
    : ISOLATION LEVEL isolation
    | READ (ONLY | WRITE)
    ;
isolation : READ (COMMITTED | UNCOMMITTED) | REPEATABLE READ | SERIALIZABLE ;
assignment
    : (NAMES | CHARSET | CHARACTER SET) word (COLLATE word)?     # setNames
    | (scope? identifier | variable) ('=' | ':=') (ON | expression)  # setVariable
    ;
variable : '@@' (scope '.')? identifier ;

query : SELECT selectItem (',' selectItem)* (FROM source)? (WHERE expression)? orderBy? limit? ;
selectItem
    : (name '.')? '*'
    | expression (AS? word)?
    ;
source : (table | function=identifier properties) (AS? alias=identifier)? ;
table
    : name ('@' reference=identifier '(' (key=word '=')? value=word ')')?
        (FOR VERSION AS OF version=(INTEGER | STRING) | FOR TIME AS OF time=STRING)?
    ;
orderBy : ORDER BY sortKey (',' sortKey)* ;
sortKey : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;
limit : LIMIT (count=INTEGER (OFFSET offset=INTEGER)? | offset=INTEGER ',' count=INTEGER) ;

expression : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : NOT* sum test? ;
test
    : operator=('=' | '!=' | '<>' | '<' | '<=' | '>' | '>=') sum   # comparison
    | IS NOT? what=(NULL | TRUE | FALSE)                           # is
    | NOT? IN '(' sum (',' sum)* ')'                               # in
    | NOT? BETWEEN sum AND sum                                     # between
    | NOT? LIKE sum                                                # like
    ;
sum : product (operators+=('+' | '-') product)* ;
product : signed (operators+=('*' | '/' | '%') signed)* ;
signed : (minus+='-' | '+')* primary ;
primary
    : NULL                                                         # nullLiteral
    | (TRUE | FALSE)                                               # booleanLiteral
    | (INTEGER | DECIMAL)                                          # numberLiteral
    | STRING                                                       # stringLiteral
    | (DATE | TIMESTAMP) STRING                                    # timeLiteral
    | variable                                                     # variableValue
    | identifier '(' ('*' | expression (',' expression)*)? ')'     # call
    | name                                                         # column
    | '(' expression ')'                                           # parenthesized
    ;

name : identifier ('.' identifier)* ;
word : identifier | STRING ;
identifier : IDENTIFIER | BACKTICKED | nonReserved ;
nonReserved
    : ADD | ADMIN | ALTER | BACKENDS | BEGIN | CANCEL | CATALOG | CATALOGS | CHARACTER | CHARSET | COLLATE
    | COLUMNS | COMMENT | COMMIT | COMMITTED | CONFIG | CONNECTION | CREATE | DATABASE | DATABASES | DATE
    | DESCRIBE | DROP | ERRORS | EXISTS | EXPLAIN | FIELDS | FIRST | FORCE_RELEASE | FRONTEND | FRONTENDS
    | FULL | GLOBAL | INDEX | INDEXES | ISOLATION | JOB | JOBS | KEY | KEYS | KILL | LANCE | LAST | LEVEL | LOCAL
    | NAMES | NULLS | OF | OFFSET | ONLY | PROCESSLIST | PROPERTIES | QUERY | READ | REFRESH | REPEATABLE
    | REPLACE | RESOLVE | ROLLBACK | SCHEMAS | SERIALIZABLE | SESSION | SET | SHOW | START | SWITCH | TABLE
    | TABLES | TIME | TIMESTAMP | TRANSACTION | UNCOMMITTED | USE | USING | VARIABLES | VERSION | WAIT
    | WARNINGS | WORK | WRITE
    ;

ADD: 'ADD'; ADMIN: 'ADMIN'; ALTER: 'ALTER'; AND: 'AND'; AS: 'AS'; ASC: 'ASC'; BACKENDS: 'BACKENDS'; BEGIN: 'BEGIN';
BETWEEN: 'BETWEEN'; BY: 'BY'; CANCEL: 'CANCEL'; CATALOG: 'CATALOG'; CATALOGS: 'CATALOGS'; CHARACTER: 'CHARACTER';
CHARSET: 'CHARSET'; COLLATE: 'COLLATE'; COLUMNS: 'COLUMNS'; COMMENT: 'COMMENT'; COMMIT: 'COMMIT';
COMMITTED: 'COMMITTED'; CONFIG: 'CONFIG'; CONNECTION: 'CONNECTION'; CREATE: 'CREATE'; CROSS: 'CROSS';
DATABASE: 'DATABASE'; DATABASES: 'DATABASES'; DATE: 'DATE'; DESC: 'DESC'; DESCRIBE: 'DESCRIBE'; DISTINCT: 'DISTINCT';
DROP: 'DROP'; ERRORS: 'ERRORS'; EXISTS: 'EXISTS'; EXPLAIN: 'EXPLAIN'; FALSE: 'FALSE'; FIELDS: 'FIELDS';
FIRST: 'FIRST'; FOR: 'FOR'; FORCE_RELEASE: 'FORCE_RELEASE'; FROM: 'FROM'; FRONTEND: 'FRONTEND';
FRONTENDS: 'FRONTENDS'; FULL: 'FULL'; GLOBAL: 'GLOBAL'; GROUP: 'GROUP'; HAVING: 'HAVING'; IF: 'IF'; IN: 'IN';
INDEX: 'INDEX'; INDEXES: 'INDEXES'; INNER: 'INNER'; IS: 'IS'; ISOLATION: 'ISOLATION'; JOB: 'JOB'; JOBS: 'JOBS';
JOIN: 'JOIN'; KEY: 'KEY'; KEYS: 'KEYS'; KILL: 'KILL'; LANCE: 'LANCE'; LAST: 'LAST'; LEFT: 'LEFT'; LEVEL: 'LEVEL';
LIKE: 'LIKE'; LIMIT: 'LIMIT'; LOCAL: 'LOCAL'; NAMES: 'NAMES'; NOT: 'NOT'; NULL: 'NULL'; NULLS: 'NULLS'; OF: 'OF';
OFFSET: 'OFFSET'; ON: 'ON'; ONLY: 'ONLY'; OR: 'OR'; ORDER: 'ORDER'; PROCESSLIST: 'PROCESSLIST';
PROPERTIES: 'PROPERTIES'; QUERY: 'QUERY'; READ: 'READ'; REFRESH: 'REFRESH'; REPEATABLE: 'REPEATABLE';
REPLACE: 'REPLACE'; RESOLVE: 'RESOLVE'; RIGHT: 'RIGHT'; ROLLBACK: 'ROLLBACK'; SCHEMAS: 'SCHEMAS'; SELECT: 'SELECT';
SERIALIZABLE: 'SERIALIZABLE'; SESSION: 'SESSION'; SET: 'SET'; SHOW: 'SHOW'; START: 'START'; SWITCH: 'SWITCH';
TABLE: 'TABLE'; TABLES: 'TABLES'; TIME: 'TIME'; TIMESTAMP: 'TIMESTAMP'; TRANSACTION: 'TRANSACTION'; TRUE: 'TRUE';
UNCOMMITTED: 'UNCOMMITTED'; UNION: 'UNION'; USE: 'USE'; USING: 'USING'; VARIABLES: 'VARIABLES'; VERSION: 'VERSION';
WAIT: 'WAIT'; WARNINGS: 'WARNINGS'; WHERE: 'WHERE'; WORK: 'WORK'; WRITE: 'WRITE';

OPEN : '(' ;
CLOSE : ')' ;
COMMA : ',' ;
SEMICOLON : ';' ;
STRING : '\'' (~['\\] | '\\' . | '\'\'')* '\'' | '"' (~["\\] | '\\' . | '""')* '"' ;
BACKTICKED : '`' (~'`' | '``')* '`' ;
INTEGER : [0-9]+ ;
DECIMAL
    : [0-9]+ ('.' [0-9]* EXPONENT? | EXPONENT)
    // In db.2024_sales, the dot does not start a number.
    | '.' [0-9]+ EXPONENT? {!Character.isLetterOrDigit(_input.LA(1)) && _input.LA(1) != '_'}?
    ;
IDENTIFIER options { caseInsensitive = false; } : [\p{L}\p{Nd}_] [\p{L}\p{M}\p{Nd}_$]* ;
fragment EXPONENT : 'E' [+-]? [0-9]+ ;

// As in MySQL, "--" needs a space after it, so that a driver's "x--1" stays arithmetic.
LINE_COMMENT : ('#' ~[\r\n]* | '--' ([ \t] ~[\r\n]* | [\r\n] | EOF)) -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
SPACE options { caseInsensitive = false; } : [\p{White_Space}\uFEFF]+ -> skip ;
OPEN_COMMENT : '/*' ;
OPEN_QUOTE : ['"`] ;
UNRECOGNIZED : . ;
