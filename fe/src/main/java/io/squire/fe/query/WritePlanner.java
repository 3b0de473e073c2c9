package io.squire.fe.query;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.plan.RowColumn;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.sql.ColumnTypes;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Write;
import io.squire.thrift.TAlteration;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TCreateTable;
import io.squire.thrift.TField;
import io.squire.thrift.TInsert;
import io.squire.thrift.TMerge;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TWrite;
import io.squire.thrift.TWriteRequest;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Makes the part of a backend's request that says what a write changes, with the queries that find its rows. */
public final class WritePlanner {
    private static final String PRIMARY_KEY = "lance-schema:unenforced-primary-key";

    private final Queries queries;
    private final StatementContext context;
    private final Statement.Modify statement;
    private final TWriteRequest request;
    private final boolean fresh;

    /** @param fresh whether schemas must be read from storage */
    public WritePlanner(
            Queries queries,
            StatementContext context,
            Statement.Modify statement,
            TWriteRequest request,
            boolean fresh) {
        this.queries = queries;
        this.context = context;
        this.statement = statement;
        this.request = request;
        this.fresh = fresh;
    }

    /** Fills the request in. Returns the rows that go with it, as an Arrow IPC stream. */
    public Optional<InputStream> plan() {
        Write write = statement.write();
        if (write instanceof Write.CreateTable create) {
            return create(create);
        } else if (write instanceof Write.Insert insert) {
            return insert(insert);
        } else if (write instanceof Write.Merge merge) {
            return merge(merge);
        } else if (write instanceof Write.Update update) {
            request.setChange(TWrite.update_rows(true))
                    .setColumns(Lists.transform(update.assignments(), Query.Value::label))
                    .setQuery(addressed(
                                    Lists.transform(update.assignments(), set -> Literals.asText(set.expression())),
                                    update.rows())
                            .request());
        } else if (write instanceof Write.Delete delete) {
            request.setChange(TWrite.delete_rows(true))
                    .setQuery(addressed(List.of(), delete.rows()).request());
        } else if (write instanceof Write.AddColumns add) {
            addColumns(add.columns());
        } else if (write instanceof Write.AlterColumns alter) {
            List<Expression> cast = alter.alterations().stream()
                    .filter(TAlteration::isSetType)
                    .<Expression>map(alteration -> new Expression.ColumnName(new Name(alteration.getPath())))
                    .toList();
            request.setChange(TWrite.alter_columns(alter.alterations()))
                    .setQuery(
                            cast.isEmpty()
                                    ? null
                                    : addressed(cast, Selection.ALL).request());
        } else if (write instanceof Write.DropColumns drop) {
            request.setChange(
                    TWrite.drop_columns(Lists.transform(drop.columns(), column -> new TColumnRef(column.parts()))));
        } else if (write instanceof Write.Restore restore) {
            request.setChange(TWrite.restore_version(restore.version()));
        } else {
            Write.Reference reference = (Write.Reference) write;
            request.setChange(reference.branch() ? TWrite.branch(reference.change()) : TWrite.tag(reference.change()));
        }
        return Optional.empty();
    }

    private Optional<InputStream> create(Write.CreateTable create) {
        TCreateTable table = new TCreateTable(create.mode());
        request.setChange(TWrite.create_table(table));
        List<Field> columns = create.columns();
        if (create.rows().orElse(null) instanceof Write.Selected selected) {
            Queries.Embedded query = queries.embed(selected.query(), context, true, false);
            request.setQuery(query.request()).setColumns(List.of());
            columns = columns.isEmpty()
                    ? Lists.transform(query.columns(), column -> field(column.getName(), column, column.isNullable()))
                    : columns;
        }
        if (!columns.isEmpty()) {
            table.setSchema(ColumnTypes.message(keyed(columns, create.primaryKey())));
        }
        return create.rows().filter(Write.Streamed.class::isInstance).flatMap(this::rows);
    }

    private static List<Field> keyed(List<Field> columns, List<String> key) {
        List<Field> keyed = new ArrayList<>(columns);
        for (int i = 0; i < key.size(); i++) {
            String name = key.get(i);
            int position = Iterables.indexOf(columns, column -> column.getName().equalsIgnoreCase(name));
            if (position < 0) {
                throw SqlException.generic("The primary key names '" + name + "', which is no column of the table");
            }
            Field column = columns.get(position);
            Map<String, String> metadata = new HashMap<>(column.getMetadata());
            metadata.putAll(Map.of(PRIMARY_KEY, "true", PRIMARY_KEY + ":position", Integer.toString(i + 1)));
            keyed.set(
                    position,
                    new Field(
                            column.getName(),
                            new FieldType(false, column.getType(), null, metadata),
                            column.getChildren()));
        }
        return keyed;
    }

    private Optional<InputStream> insert(Write.Insert insert) {
        request.setColumns(insert.rows() instanceof Write.Streamed ? null : insert.columns());
        request.setChange(
                switch (insert.mode()) {
                    case APPEND, OVERWRITE ->
                        TWrite.insert_rows(new TInsert(insert.mode() == Write.Insert.Mode.OVERWRITE));
                    case REPLACE, IGNORE ->
                        TWrite.merge_rows(new TMerge(List.of(), insert.mode() == Write.Insert.Mode.REPLACE, true));
                });
        return rows(insert.rows());
    }

    private Optional<InputStream> merge(Write.Merge merge) {
        TMerge change = new TMerge(merge.key(), merge.update().isPresent(), merge.insert());
        merge.update()
                .filter(condition -> !condition.equals(new Expression.Bool(true)))
                .ifPresent(condition -> {
                    Expression position = new Expression.ColumnName(Name.of("source", RowColumn.ADDRESS.column()));
                    // In the select list, so that no part of it is handed to a scan.
                    Expression passing = new Expression.Case(
                            Optional.empty(),
                            List.of(new Expression.Branch(condition, position)),
                            new Expression.Null());
                    Query.Join pairs = new Query.Join(
                            table(Optional.of("source"), List.of()),
                            Query.Join.Kind.INNER,
                            table(Optional.of("target"), List.of()),
                            Optional.of(new Expression.Comparison(
                                    position,
                                    Expression.Operator.EQUAL,
                                    new Expression.ColumnName(Name.of("target", RowColumn.ADDRESS.column())))),
                            List.of(),
                            false);
                    change.setUpdate_if(queries.embed(
                                    new Query(
                                            List.of(new Query.Value(passing, "pair")),
                                            Optional.of(pairs),
                                            Selection.ALL),
                                    context,
                                    true,
                                    true)
                            .request()
                            .getEngine());
                });

        merge.delete()
                .ifPresent(condition -> change.setDelete_unmatched(
                        addressed(List.of(), new Selection(Optional.of(condition), List.of(), 0, OptionalLong.empty()))
                                .request()));
        request.setChange(TWrite.merge_rows(change));
        return rows(merge.rows());
    }

    private void addColumns(List<Write.NewColumn> columns) {
        Queries.Embedded query = addressed(
                columns.stream()
                        .map(column -> column.declared().isPresent() ? Literals.asText(column.value()) : column.value())
                        .toList(),
                Selection.ALL);
        List<Field> fields = new ArrayList<>();
        for (Write.NewColumn column : columns) {
            TField computed = query.columns().get(fields.size() + 1);
            fields.add(column.declared()
                    .orElseGet(() -> field(column.name(), computed, !isLiteral(uncast(column.value())))));
        }
        request.setChange(TWrite.add_columns(ColumnTypes.message(fields)));
        if (!columns.stream().allMatch(column -> uncast(column.value()) instanceof Expression.Null)) {
            request.setQuery(query.request());
        }
    }

    /** As in LanceDB, a column that is filled with one is NOT NULL. */
    private static boolean isLiteral(Expression value) {
        return value instanceof Expression.Numeral
                || value instanceof Expression.Text
                || value instanceof Expression.Bool;
    }

    private static Expression uncast(Expression value) {
        if (value instanceof Expression.Call call
                && call.function().equals("truncate")
                && !call.arguments().isEmpty()) {
            return uncast(call.arguments().get(0));
        }
        return value instanceof Expression.Cast cast ? uncast(cast.value()) : value;
    }

    private static Field field(String name, TField type, boolean nullable) {
        Field field = ArrowTypes.field(name, type);
        return new Field(
                name,
                new FieldType(
                        nullable, field.getType(), null, type.getKind() == TTypeKind.JSON ? ColumnTypes.JSON : null),
                field.getChildren());
    }

    private Optional<InputStream> rows(Write.Rows rows) {
        if (rows instanceof Write.Selected selected) {
            request.setQuery(
                    queries.embed(selected.query(), context, fresh, false).request());
            return Optional.empty();
        }
        return Optional.of(
                rows instanceof Write.Values values
                        ? new ByteArrayInputStream(Literals.stream(
                                values.rows(), query -> queries.onlyRow(query, context), queries.allocator()))
                        : ((Write.Streamed) rows).arrow());
    }

    /** The query that tells some of the table's rows, and gives values for each. */
    private Queries.Embedded addressed(List<Expression> values, Selection rows) {
        List<Query.Item> items = Stream.concat(
                        Stream.of(new Expression.ColumnName(Name.of(RowColumn.ADDRESS.column()))), values.stream())
                .<Query.Item>map(value -> new Query.Value(value, "?"))
                .toList();
        return queries.embed(
                new Query(
                        items,
                        Optional.of(table(
                                Optional.empty(),
                                Stream.concat(values.stream(), rows.where().stream())
                                        .toList())),
                        rows),
                context,
                fresh,
                false);
    }

    /** With the rows' addresses, and any other numbers of theirs that some values name. */
    private Query.Table table(Optional<String> alias, List<Expression> values) {
        List<Property> options = new ArrayList<>();
        Stream.concat(Stream.of(RowColumn.ADDRESS), Expressions.rowColumns(values).stream())
                .distinct()
                .forEach(kind -> options.add(new Property(kind.key(), "true")));
        statement.branch().ifPresent(branch -> options.add(new Property("branch", branch)));
        return new Query.Table(statement.target(), options, alias);
    }
}
