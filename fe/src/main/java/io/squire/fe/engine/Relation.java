package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A query in DuckDB's dialect. Its columns are o0, o1 and so on. */
record Relation(String sql, List<Output> outputs) {
    record Output(String label, SqlType type, Collation collation) {}

    Relation {
        Typed.checkLength(sql.length());
    }

    static String selectList(List<Typed> values) {
        Typed.checkLength(
                values.stream().mapToLong(value -> value.sql().length()).sum());
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).sql() + " AS o" + i)
                .collect(Collectors.joining(", "));
    }

    /** Its columns, as a query around it names them. */
    List<Typed> columns(String alias) {
        return IntStream.range(0, outputs.size())
                .mapToObj(i -> Typed.column(
                        alias + ".o" + i, outputs.get(i).type(), outputs.get(i).collation()))
                .toList();
    }

    /** The same rows, with values computed from {@link #columns}. */
    String project(List<Typed> values, String alias) {
        return "(SELECT " + selectList(values) + " FROM (" + sql + ") " + alias + ")";
    }

    /** With no labels, the old ones stay. */
    Relation labelled(List<String> labels) {
        if (labels.isEmpty()) {
            return this;
        }
        if (labels.size() != outputs.size()) {
            throw SqlException.generic("The list of columns has " + labels.size() + " names, but its query has "
                    + outputs.size() + " columns");
        }
        return new Relation(
                sql,
                IntStream.range(0, labels.size())
                        .mapToObj(i -> new Output(
                                labels.get(i),
                                outputs.get(i).type(),
                                outputs.get(i).collation()))
                        .toList());
    }
}
