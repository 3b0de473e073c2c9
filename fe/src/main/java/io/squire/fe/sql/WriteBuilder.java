package io.squire.fe.sql;

import io.squire.fe.sql.grammar.SqlBaseVisitor;
import io.squire.fe.sql.grammar.SqlParser;
import io.squire.thrift.TAlteration;
import io.squire.thrift.TCreateMode;
import io.squire.thrift.TRefAction;
import io.squire.thrift.TRefChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a statement that writes into a {@link Statement}. */
final class WriteBuilder extends SqlBaseVisitor<Statement> {
    private final ExpressionBuilder expressions = new ExpressionBuilder();
    private final QueryBuilder queries = new QueryBuilder(expressions);

    @Override
    public Statement visitCreateTable(SqlParser.CreateTableContext context) {
        if (context.REPLACE() != null && context.ifNotExists() != null) {
            throw SyntaxErrors.at(
                    context.ifNotExists().getStart(), "OR REPLACE and IF NOT EXISTS exclude each other; keep one");
        }
        for (SqlParser.TableOptionContext option : context.tableOption()) {
            if (option.engine != null && !Tokens.identifier(option.engine).equalsIgnoreCase("lance")) {
                throw SyntaxErrors.at(option.engine.getStart(), "the only engine is LANCE");
            }
        }
        List<Field> columns = new ArrayList<>();
        List<String> key = new ArrayList<>();
        for (SqlParser.TableElementContext element : context.tableElement()) {
            List<String> part = SourceBuilder.columns(element.columnList());
            if (element.dataType() != null) {
                columns.add(column(element));
                part = element.columnOption().stream()
                        .filter(option -> option.PRIMARY() != null)
                        .map(option -> Tokens.identifier(element.identifier()))
                        .toList();
            }
            if (!part.isEmpty() && !key.isEmpty()) {
                throw SyntaxErrors.at(
                        element.getStart(),
                        "a table has one primary key; write PRIMARY KEY (a, b) for several columns");
            }
            key.addAll(part);
        }
        if (columns.isEmpty() && context.query() == null) {
            throw SyntaxErrors.at(context.getStop(), "give the table's columns in parentheses, or AS and a query");
        }
        return Statement.Modify.of(
                Tokens.name(context.name()),
                new Write.CreateTable(
                        context.REPLACE() != null
                                ? TCreateMode.OVERWRITE
                                : context.ifNotExists() != null ? TCreateMode.IF_NOT_EXISTS : TCreateMode.CREATE,
                        columns,
                        key,
                        Optional.ofNullable(context.query()).map(query -> new Write.Selected(queries.query(query)))));
    }

    private Field column(SqlParser.TableElementContext element) {
        boolean nullable = true;
        for (SqlParser.ColumnOptionContext option : element.columnOption()) {
            nullable &= isNullable(option.nullability());
            if (option.other != null && !option.getText().equalsIgnoreCase("defaultnull")) {
                throw SyntaxErrors.at(
                        option.other,
                        "a Lance column has no default, counter or constraint but NOT NULL and PRIMARY KEY; leave this out, and give each row its value");
            }
        }
        return ColumnTypes.field(Tokens.identifier(element.identifier()), element.dataType(), nullable);
    }

    @Override
    public Statement visitDropTable(SqlParser.DropTableContext context) {
        return Statement.Modify.of(Tokens.name(context.name()), new Write.DropTable(context.ifExists() != null));
    }

    @Override
    public Statement visitRenameTable(SqlParser.RenameTableContext context) {
        return Statement.Modify.of(Tokens.name(context.old), new Write.RenameTable(Tokens.name(context.renamed)));
    }

    @Override
    public Statement visitCreateDatabase(SqlParser.CreateDatabaseContext context) {
        return Statement.Modify.of(
                Tokens.name(context.name()), new Write.CreateDatabase(context.ifNotExists() != null));
    }

    @Override
    public Statement visitDropDatabase(SqlParser.DropDatabaseContext context) {
        return Statement.Modify.of(Tokens.name(context.name()), new Write.DropDatabase(context.ifExists() != null));
    }

    @Override
    public Statement visitInsert(SqlParser.InsertContext context) {
        List<List<Expression>> rows = new ArrayList<>();
        for (SqlParser.ValueRowContext row : context.valueRow()) {
            if (row.expression().size() != context.valueRow(0).expression().size()) {
                throw SyntaxErrors.at(row.getStart(), "this row has another number of values than the first");
            }
            rows.add(row.expression().stream().map(this::value).toList());
        }
        return on(
                context.written(),
                new Write.Insert(
                        SourceBuilder.columns(context.columnList()),
                        context.query() == null
                                ? new Write.Values(rows)
                                : new Write.Selected(queries.query(context.query())),
                        context.REPLACE() != null
                                ? Write.Insert.Mode.REPLACE
                                : context.IGNORE() != null
                                        ? Write.Insert.Mode.IGNORE
                                        : context.OVERWRITE() != null
                                                ? Write.Insert.Mode.OVERWRITE
                                                : Write.Insert.Mode.APPEND));
    }

    /** Every column's default is NULL. */
    private Expression value(SqlParser.ExpressionContext context) {
        return context.getStart().equals(context.getStop())
                        && context.getStart().getText().equalsIgnoreCase("default")
                ? new Expression.Null()
                : expressions.visit(context);
    }

    @Override
    public Statement visitUpdate(SqlParser.UpdateContext context) {
        String table = Tokens.name(context.written().name()).last();
        List<Query.Value> assignments = new ArrayList<>();
        for (SqlParser.SetColumnContext set : context.setColumn()) {
            Name column = Tokens.name(set.name());
            if (column.size() > 1 && !column.parts().get(column.size() - 2).equals(table)) {
                throw SyntaxErrors.at(
                        set.getStart(),
                        "only whole columns of the table can be set; give a struct all its members as JSON");
            }
            assignments.add(new Query.Value(value(set.expression()), column.last()));
        }
        return on(
                context.written(),
                new Write.Update(
                        assignments, queries.selection(context.expression(), context.orderBy(), context.limit())));
    }

    @Override
    public Statement visitDelete(SqlParser.DeleteContext context) {
        return on(
                context.written(),
                new Write.Delete(queries.selection(context.expression(), context.orderBy(), context.limit())));
    }

    @Override
    public Statement visitTruncate(SqlParser.TruncateContext context) {
        return on(
                context.written(),
                new Write.Insert(List.of(), new Write.Values(List.of()), Write.Insert.Mode.OVERWRITE));
    }

    @Override
    public Statement visitAddColumn(SqlParser.AddColumnContext context) {
        String name = Tokens.identifier(context.identifier());
        return on(
                context.written(),
                new Write.AddColumns(List.of(new Write.NewColumn(
                        name,
                        Optional.ofNullable(context.dataType())
                                .map(type -> ColumnTypes.field(name, type, isNullable(context.nullability()))),
                        context.expression() == null
                                ? new Expression.Null()
                                : expressions.visit(context.expression())))));
    }

    @Override
    public Statement visitModifyColumn(SqlParser.ModifyColumnContext context) {
        TAlteration alteration = new TAlteration(Tokens.name(context.name()).parts());
        if (context.dataType() != null) {
            alteration.setType(ColumnTypes.message(List.of(ColumnTypes.field("", context.dataType(), true))));
        }
        if (context.nullability() != null) {
            alteration.setNullable(isNullable(context.nullability()));
        }
        return on(context.written(), new Write.AlterColumns(List.of(alteration)));
    }

    @Override
    public Statement visitRenameColumn(SqlParser.RenameColumnContext context) {
        return on(
                context.written(),
                new Write.AlterColumns(
                        List.of(new TAlteration(Tokens.name(context.name()).parts())
                                .setRename(Tokens.identifier(context.identifier())))));
    }

    @Override
    public Statement visitDropColumn(SqlParser.DropColumnContext context) {
        return on(context.written(), new Write.DropColumns(List.of(Tokens.name(context.name()))));
    }

    @Override
    public Statement visitSetReference(SqlParser.SetReferenceContext context) {
        if (context.REPLACE() != null && context.BRANCH() != null) {
            throw SyntaxErrors.at(context.verb, "a branch cannot be moved; drop it, and create it again");
        }
        TRefChange change = new TRefChange(
                context.REPLACE() == null ? TRefAction.CREATE : TRefAction.MOVE, Tokens.word(context.word()));
        if (context.INTEGER() != null) {
            change.setVersion(Tokens.integer(context.INTEGER().getSymbol()));
        }
        return on(context.written(), new Write.Reference(context.BRANCH() != null, change));
    }

    @Override
    public Statement visitDropReference(SqlParser.DropReferenceContext context) {
        return on(
                context.written(),
                new Write.Reference(
                        context.BRANCH() != null, new TRefChange(TRefAction.DELETE, Tokens.word(context.word()))));
    }

    @Override
    public Statement visitRestore(SqlParser.RestoreContext context) {
        long version = Tokens.integer(context.INTEGER().getSymbol());
        if (version == 0) {
            throw SyntaxErrors.at(context.INTEGER().getSymbol(), "versions count from 1");
        }
        return on(context.written(), new Write.Restore(version));
    }

    private static boolean isNullable(SqlParser.@Nullable NullabilityContext context) {
        return context == null || context.NOT() == null;
    }

    private static Statement on(SqlParser.WrittenContext table, Write write) {
        return new Statement.Modify(
                Tokens.name(table.name()),
                Optional.ofNullable(table.word()).map(Tokens::word),
                write,
                Optional.empty());
    }
}
