package io.squire.fe.query;

import io.squire.common.index.FieldPath;
import io.squire.common.index.VectorColumn;
import io.squire.fe.expr.TableScope;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/** Finds the column that a vector search means. */
final class VectorColumns {
    private VectorColumns() {}

    /** The one that the key names. Without it, the only one of the query's dimension. */
    static FieldPath meant(Arguments arguments, String key, TableScope table) {
        if (arguments.bareName(key).isPresent()) {
            return table.resolve(arguments.bareName(key).get());
        }
        if (arguments.has(key)) {
            return arguments.parsed(key, text -> SearchOptions.column(text, table));
        }
        List<FieldPath> all = FieldPath.all(table.fields()).stream()
                .filter(path -> VectorColumn.dimensionOf(path) > 0)
                .toList();
        if (all.isEmpty()) {
            throw arguments.refusal("No vector column is in the table; add a fixed-size list of floats");
        }
        if (all.size() == 1) {
            return all.get(0);
        }
        OptionalInt wanted = arguments.isPerRow("query_vector")
                ? OptionalInt.empty()
                : arguments.parsedJson("query_vector", QueryVectors::dimension);
        List<FieldPath> fitting = all.stream()
                .filter(path -> wanted.isEmpty() || VectorColumn.dimensionOf(path) == wanted.getAsInt())
                .toList();
        if (fitting.isEmpty()) {
            throw arguments.refusal("No vector column has the query's dimension, " + wanted.getAsInt()
                    + "; give a vector for one of " + listed(all));
        }
        if (fitting.size() > 1) {
            throw arguments.refusal(
                    "More than one vector column fits the query; give '" + key + "' as one of " + listed(fitting));
        }
        return fitting.get(0);
    }

    private static String listed(List<FieldPath> columns) {
        return columns.stream()
                .map(column -> column.dotted() + " (dimension " + VectorColumn.dimensionOf(column) + ")")
                .collect(Collectors.joining(", "));
    }
}
