// Queries, expressions, names and tokens. Sql.g4 imports them.
grammar Select;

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
identifier : IDENTIFIER | BACKTICKED | nonReserved | accountWord ;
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
PARAMETER : '?' ;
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
