// Queries, expressions, names and tokens. Sql.g4 imports them.
grammar Select;

query : with? operand combination* orderBy? limit? ;
operand : selectCore | '(' query ')' ;
// Unlike a query it cannot start with a parenthesis, so that one token tells it from an expression.
subquery : '(' with? selectCore combination* orderBy? limit? ')' ;
combination : kind=(UNION | EXCEPT | INTERSECT) (ALL | DISTINCT)? operand ;
with : WITH RECURSIVE? namedQuery (',' namedQuery)* ;
namedQuery : identifier columnList? AS '(' query ')' ;
columnList : '(' identifier (',' identifier)* ')' ;

selectCore
    : SELECT (ALL | DISTINCT)? selectItem (',' selectItem)* (FROM joined (',' joined)*)? (WHERE where=expression)?
        (GROUP BY groups+=expression (',' groups+=expression)* (WITH ROLLUP)?)? (HAVING having=expression)?
    ;
selectItem : (name '.')? '*' (EXCEPT columnList)? | expression (AS? word)?
    ;
joined : relation join* ;
join
    : NATURAL? (INNER | CROSS | side=(LEFT | RIGHT | FULL) OUTER?)? JOIN relation (ON expression | USING columnList)?
    ;
relation : unnest | source | nestedJoin | LATERAL? '(' query ')' AS? alias=identifier columnList? ;
unnest : LATERAL? UNNEST '(' expression ')' (WITH ORDINALITY)? (AS? alias=identifier columnList?)? ;
nestedJoin : '(' (source | nestedJoin) join* ')' ;
source : (table | LATERAL? function=identifier '(' (argument (',' argument)* ','?)? ')') (AS? alias=identifier)? ;
argument : (STRING | identifier) '=' expression ;
table
    : name ('@' reference=identifier '(' (key=word '=')? value=word ')')?
        (FOR VERSION AS OF version=(INTEGER | STRING) | FOR TIME AS OF time=STRING)?
    ;
orderBy : ORDER BY sortKey (',' sortKey)* ;
sortKey : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;
limit : LIMIT (count=INTEGER (OFFSET offset=INTEGER)? | offset=INTEGER ',' count=INTEGER) ;

expression : exclusion (OR exclusion)* ;
exclusion : conjunction (operators+=XOR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : NOT* operation test? ;
test
    : relational=('=' | '!=' | '<>' | '<' | '<=' | '>' | '>=') operation   # comparison
    | IS NOT? what=(NULL | TRUE | FALSE)                                         # is
    | NOT? IN (subquery | '(' operation (',' operation)* ')')                    # in
    | NOT? BETWEEN operation AND operation                                       # between
    | NOT? (LIKE | ILIKE) operation (ESCAPE STRING)?                             # like
    | MEMBER OF? '(' operation ')'                                               # memberOf
    | NOT? (REGEXP | RLIKE) operation                                            # regexp
    | NOT? kind=(MATCH | MATCH_ANY | MATCH_ALL | MATCH_PHRASE) operation         # matches
    ;
// ExpressionBuilder applies the precedence.
operation : factor (operator factor)* ;
operator : '<=>' | '<->' | '<#>' | '|' | '&' | '<<' | '>>' | '+' | '-' | '*' | '/' | '%' | DIV | MOD | '^' ;
// An amount holds no further INTERVAL, so that only parentheses deepen an expression.
factor : signed | INTERVAL signed (operator signed)* unit=IDENTIFIER ;
signed : (minus+='-' | '+')* BINARY? primary subscript* (COLLATE collation=IDENTIFIER)? ;
subscript : OPEN_BRACKET expression CLOSE_BRACKET ('.' identifier)* | arrow=('->' | '->>') STRING ;
primary
    : NULL                                                                       # nullLiteral
    | (TRUE | FALSE)                                                             # booleanLiteral
    | (INTEGER | DECIMAL)                                                        # numberLiteral
    | STRING                                                                     # stringLiteral
    | BYTES                                                         # bytesLiteral
    | (DATE | TIMESTAMP) STRING                                                  # timeLiteral
    | OPEN_BRACKET (expression (',' expression)*)? CLOSE_BRACKET                 # arrayLiteral
    | variable                                                                   # variableValue
    | CASE subject=expression? branch+ (ELSE otherwise=expression)? END          # choice
    | CONVERT '(' expression (',' castType | USING word) ')'                     # convert
    | EXISTS? subquery                                                           # nestedQuery
    | MATCH '(' name (',' name)* ')' AGAINST '(' operation searchMode? ')'       # against
    | functionName '(' ('*' | arguments)? ')' window?                            # call
    | name                                                                       # column
    | '(' expression (',' expression)* ')'                                       # parenthesized
    ;
searchMode : IN (NATURAL identifier | identifier) identifier ;
branch : WHEN expression THEN expression ;
functionName : identifier | IF | LEFT | RIGHT | MOD ;
// Also the forms of CAST, EXTRACT, SUBSTRING, TRIM, GROUP_CONCAT and JSON_VALUE.
arguments
    : (ALL | DISTINCT | side=(BOTH | LEADING | TRAILING))? expression
        (AS castType | FROM expression (FOR expression)? | (',' expression)* (RETURNING returned=castType)? orderBy? (SEPARATOR STRING)?)
    ;
castType : scalarType | array=IDENTIFIER '<' scalarType '>' ;
scalarType : (identifier | BINARY) second=(IDENTIFIER | PRECISION)? ('(' INTEGER (',' INTEGER)? ')')? ((CHARACTER SET | CHARSET) word)?
    ;
window
    : OVER '(' (PARTITION BY expression (',' expression)*)? orderBy?
        (unit=(ROWS | RANGE) (frameEdge | BETWEEN frameEdge AND frameEdge))? ')'
    ;
frameEdge : CURRENT ROW | (UNBOUNDED | INTEGER) (PRECEDING | FOLLOWING) ;

name : identifier ('.' identifier)* ;
word : identifier | STRING ;
identifier : IDENTIFIER | BACKTICKED | nonReserved | queryWord | statementWord ;
nonReserved
    : ADD | ADMIN | ALTER | BACKENDS | BEGIN | CANCEL | CATALOG | CATALOGS | CHARACTER | CHARSET | COLLATE
    | COLUMNS | COMMENT | COMMIT | COMMITTED | CONFIG | CONNECTION | CREATE | DATABASE | DATABASES | DATE
    | DESCRIBE | DROP | ERRORS | EXPLAIN | FIELDS | FIRST | FORCE_RELEASE | FRONTEND | FRONTENDS
    | GLOBAL | INDEX | INDEXES | ISOLATION | JOB | JOBS | KEY | KEYS | KILL | LANCE | LAST | LEVEL | LOCAL
    | NAMES | NULLS | OF | OFFSET | ONLY | PROCESSLIST | PROPERTIES | QUERY | READ | REFRESH | REPEATABLE
    | REPLACE | RESOLVE | ROLLBACK | SCHEMAS | SERIALIZABLE | SESSION | SET | SHOW | START | SWITCH | TABLE
    | TABLES | TIME | TIMESTAMP | TRANSACTION | UNCOMMITTED | USE | VARIABLES | VERSION | WAIT
    | WARNINGS | WORK | WRITE
    ;
queryWord
    : CURRENT | END | ESCAPE | FOLLOWING | PARTITION | PRECEDING | RANGE | RECURSIVE | ROLLUP | ROW | ROWS | UNBOUNDED
    | ILIKE | MEMBER | RETURNING | AGAINST | LATERAL | MATCH | MATCH_ALL | MATCH_ANY | MATCH_PHRASE | ORDINALITY | UNNEST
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

ALL: 'ALL'; BINARY: 'BINARY'; BOTH: 'BOTH'; CASE: 'CASE'; CONVERT: 'CONVERT'; CURRENT: 'CURRENT'; DIV: 'DIV';
ELSE: 'ELSE'; END: 'END'; ESCAPE: 'ESCAPE'; EXCEPT: 'EXCEPT'; FOLLOWING: 'FOLLOWING'; INTERSECT: 'INTERSECT';
INTERVAL: 'INTERVAL'; LEADING: 'LEADING'; MOD: 'MOD'; NATURAL: 'NATURAL'; OUTER: 'OUTER'; OVER: 'OVER';
PARTITION: 'PARTITION'; PRECEDING: 'PRECEDING'; RANGE: 'RANGE'; RECURSIVE: 'RECURSIVE'; REGEXP: 'REGEXP';
RLIKE: 'RLIKE'; ROLLUP: 'ROLLUP'; ROW: 'ROW'; ROWS: 'ROWS'; SEPARATOR: 'SEPARATOR'; THEN: 'THEN';
TRAILING: 'TRAILING'; UNBOUNDED: 'UNBOUNDED'; WHEN: 'WHEN'; WITH: 'WITH'; XOR: 'XOR';
AGAINST: 'AGAINST'; LATERAL: 'LATERAL'; MATCH: 'MATCH'; MATCH_ALL: 'MATCH_ALL'; MATCH_ANY: 'MATCH_ANY';
ILIKE: 'ILIKE'; MEMBER: 'MEMBER'; RETURNING: 'RETURNING'; MATCH_PHRASE: 'MATCH_PHRASE'; ORDINALITY: 'ORDINALITY'; UNNEST: 'UNNEST';

OPEN_BRACKET : '[' ;
CLOSE_BRACKET : ']' ;
OPEN : '(' ;
CLOSE : ')' ;
COMMA : ',' ;
GREATER : '>' ;
SEMICOLON : ';' ;
PARAMETER : '?' ;
STRING : '\'' (~['\\] | '\\' . | '\'\'')* '\'' | '"' (~["\\] | '\\' . | '""')* '"' ;
BACKTICKED : '`' (~'`' | '``')* '`' ;
BYTES : 'X\'' [0-9A-F]* '\'' | '0X' [0-9A-F]+ ;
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
EXECUTABLE_COMMENT : '/*!' .*? '*/' ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
SPACE options { caseInsensitive = false; } : [\p{White_Space}\uFEFF]+ -> skip ;
OPEN_COMMENT : '/*' ;
OPEN_QUOTE : ['"`] ;
UNRECOGNIZED : . ;
