package io.squire.be.query;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Resolves a request's column references, and collects the top-level columns that Lance must read for them. */
final class Columns {
    static final String DISTANCE = "_distance";

    private final List<TField> schema;
    private final List<String> read = new ArrayList<>();

    /** A column in a batch: the position of its top-level column, and the path from there. */
    record Output(int position, FieldPath path) {}

    Columns(List<TField> table, boolean searched) {
        schema = new ArrayList<>(table);
        if (searched) {
            if (table.stream().anyMatch(field -> field.getName().equals(DISTANCE))) {
                throw BackendException.invalid(
                        "The table has a column " + DISTANCE + " of its own; rename it to search");
            }
            schema.add(new TField(-1, DISTANCE, true, TTypeKind.FLOAT, "float", "float32"));
        }
    }

    FieldPath resolve(TColumnRef column) {
        FieldPath path = FieldPath.matching(schema, column.getPath()).stream()
                .filter(candidate -> candidate.names().equals(column.getPath()))
                .findFirst()
                .orElseThrow(() -> BackendException.invalid(
                        "Unknown column '" + String.join(".", column.getPath()) + "'; see DESC"));
        if (path.leaf().getKind() == TTypeKind.UNSUPPORTED) {
            throw BackendException.invalid(
                    "Column " + path.dotted() + " has a type that cannot be read; list the other columns instead");
        }
        return path;
    }

    @CanIgnoreReturnValue
    Output read(TColumnRef column) {
        FieldPath path = resolve(column);
        return new Output(position(path.fields().get(0)), path);
    }

    /** Also reads every column whose name occurs in a filter. One too many does no harm. */
    void readMentioned(String filter) {
        String text = filter.toLowerCase(Locale.ROOT);
        for (TField field : schema) {
            Pattern word = Pattern.compile("(?<!\\w)"
                    + Pattern.quote(field.getName().toLowerCase(Locale.ROOT).replace("`", "``")) + "(?!\\w)");
            if (field.getKind() != TTypeKind.UNSUPPORTED && word.matcher(text).find()) {
                position(field);
            }
        }
    }

    /** In the order of their positions, spelt for Lance. */
    List<String> names() {
        return List.copyOf(read);
    }

    /** Lance names a quoted column with its quotes, so only those are quoted that must be. */
    @CanIgnoreReturnValue
    private int position(TField field) {
        String name = field.getName().contains("`") ? new FieldPath(List.of(field)).dotted() : field.getName();
        if (!read.contains(name)) {
            read.add(name);
        }
        return read.indexOf(name);
    }
}
