// The statements that change rows, columns and tables. Sql.g4 imports them.
grammar Write;

write
  : CREATE (OR REPLACE)? TABLE ifNotExists? name ('(' tableElement (',' tableElement)* ')')?
    tableOption* (AS query)?                                                           # createTable
  | DROP TABLE ifExists? name                                                          # dropTable
  | (RENAME TABLE old=name TO | ALTER TABLE old=name RENAME TO?) renamed=name          # renameTable
  | CREATE DATABASE ifNotExists? name                                                  # createDatabase
  | DROP DATABASE ifExists? name                                                       # dropDatabase
  | (INSERT (IGNORE? INTO | OVERWRITE TABLE?) | REPLACE INTO) written columnList?
    (VALUES valueRow (',' valueRow)* | query)                                          # insert
  | UPDATE written SET setColumn (',' setColumn)* (WHERE expression)? orderBy? limit?  # update
  | DELETE FROM written (WHERE expression)? orderBy? limit?                            # delete
  | TRUNCATE TABLE? written                                                            # truncate
  | ALTER TABLE written ADD COLUMN identifier (dataType nullability? (AS expression)? | AS expression)  # addColumn
  | ALTER TABLE written MODIFY COLUMN name (dataType nullability? | nullability)       # modifyColumn
  | ALTER TABLE written RENAME COLUMN name TO identifier                               # renameColumn
  | ALTER TABLE written DROP COLUMN name                                               # dropColumn
  | ALTER TABLE written verb=(CREATE | REPLACE) kind=(TAG | BRANCH) word (AS OF VERSION INTEGER)?  # setReference
  | ALTER TABLE written DROP kind=(TAG | BRANCH) word                                  # dropReference
  | RESTORE TABLE? written TO VERSION AS OF INTEGER                                    # restore
  ;

written : name ('@' BRANCH '(' word ')')? ;

tableElement : PRIMARY KEY columnList | identifier dataType columnOption* ;

// Of the options that are no keywords, WriteBuilder takes only those that change nothing.
columnOption : nullability | PRIMARY KEY | COMMENT STRING | other=IDENTIFIER value=signed? ;

nullability : NOT? NULL ;

tableOption : ENGINE '='? engine=identifier | COMMENT '='? STRING ;

dataType
  : nested=IDENTIFIER OPEN_TYPE member (',' member)* '>'
  | (identifier | BINARY) ('(' INTEGER (',' INTEGER)? ')')? modifier=(UNSIGNED | PRECISION)?
  ;

member : (identifier ':')? dataType ;

valueRow : '(' expression (',' expression)* ')' ;

setColumn : name '=' expression ;

writeWord
  : BRANCH | COLUMN | DELETE | ENGINE | IGNORE | INSERT | INTO | MODIFY | OVERWRITE | PRECISION | PRIMARY | RENAME | RESTORE
  | TAG | TRUNCATE | UNSIGNED | UPDATE | VALUES
  ;

BRANCH: 'BRANCH'; COLUMN: 'COLUMN'; DELETE: 'DELETE'; ENGINE: 'ENGINE'; IGNORE: 'IGNORE'; INSERT: 'INSERT'; INTO: 'INTO';
MODIFY: 'MODIFY'; OVERWRITE: 'OVERWRITE'; PRECISION: 'PRECISION'; PRIMARY: 'PRIMARY'; RENAME: 'RENAME'; RESTORE: 'RESTORE';
TAG: 'TAG'; TRUNCATE: 'TRUNCATE'; UNSIGNED: 'UNSIGNED'; UPDATE: 'UPDATE'; VALUES: 'VALUES';
