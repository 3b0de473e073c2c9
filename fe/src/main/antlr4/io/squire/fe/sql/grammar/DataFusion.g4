// The expressions that LanceDB's clients send. No rule is left-recursive, and only parentheses and brackets nest.
grammar DataFusion;

options { caseInsensitive = true; }

singleExpression : expression EOF ;
singleName : name EOF ;

expression : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : NOT* sum test? ;

test
    : operator=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=') sum    # comparison
    | IS NOT? what=(NULL | TRUE | FALSE)                                   # is
    | IS NOT? DISTINCT FROM sum                                            # distinct
    | NOT? IN '(' sum (',' sum)* ')'                                       # in
    | NOT? BETWEEN sum AND sum                                             # between
    | NOT? (LIKE | ILIKE) sum                                              # like
    ;

sum : product (operators+=('+' | '-' | '||') product)* ;
product : signed (operators+=('*' | '/' | '%') signed)* ;
signed : sign=('-' | '+')? primary ('[' subscript=sum ']')? ('::' type)? ;

primary
    : NULL                                              # nullLiteral
    | (TRUE | FALSE)                                    # booleanLiteral
    | NUMBER                                            # numberLiteral
    | BYTES                                             # bytesLiteral
    | STRING                                            # stringLiteral
    | INTERVAL STRING unit=IDENTIFIER?                  # interval
    | type STRING                                       # typedLiteral
    | ARRAY? '[' (expression (',' expression)*)? ']'    # arrayLiteral
    | CAST '(' expression AS type ')'                   # cast
    | IDENTIFIER '(' (expression (',' expression)*)? ')' # call
    | name                                              # column
    | '(' expression ')'                                # parenthesized
    ;

type : IDENTIFIER ('(' NUMBER (',' NUMBER)? ')')? ;
name : identifier ('.' identifier)* ;
identifier : IDENTIFIER | QUOTED_NAME | ARRAY | INTERVAL ;

AND: 'AND'; ARRAY: 'ARRAY'; AS: 'AS'; BETWEEN: 'BETWEEN'; CAST: 'CAST'; DISTINCT: 'DISTINCT'; FALSE: 'FALSE'; FROM: 'FROM';
ILIKE: 'ILIKE'; IN: 'IN'; INTERVAL: 'INTERVAL'; IS: 'IS'; LIKE: 'LIKE'; NOT: 'NOT'; NULL: 'NULL'; OR: 'OR'; TRUE: 'TRUE';

OPEN : '(' ;
CLOSE : ')' ;
OPEN_BRACKET : '[' ;
CLOSE_BRACKET : ']' ;
BYTES : 'X\'' ([0-9A-F] [0-9A-F])* '\'' ;
// A backslash is an ordinary character.
STRING : '\'' (~'\'' | '\'\'')* '\'' ;
// An earlier Lance took double quotes for a string. Taken for a name, such a string is an error, and lets no row pass.
QUOTED_NAME : '`' (~'`' | '``')* '`' | '"' (~'"' | '""')* '"' ;
NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('E' [+-]? [0-9]+)? ;
IDENTIFIER options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{M}\p{Nd}_$]* ;
SPACE options { caseInsensitive = false; } : [\p{White_Space}]+ -> skip ;
// No rule takes a comment: it is more often a value that has broken out of its quotes than a remark.
COMMENT : '--' | '/*' ;
UNRECOGNIZED : . ;
