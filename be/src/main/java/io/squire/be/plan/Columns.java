package io.squire.be.plan;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.arrow.Cells;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.common.plan.QueryBatch;
import io.squire.common.plan.RowColumn;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/** Resolves a request's column references, and collects the top-level columns that Lance must read for them. */
public final class Columns {
    private static final int ADDED_ID = -1;

    private final List<TField> schema;
    private final List<TField> read = new ArrayList<>();

    /** A column in a batch: the position of its top-level column, and the path from there. */
    public record Output(int position, FieldPath path) {
        /** For batches that have just these columns. */
        static List<Output> inOrder(List<TField> types) {
            return IntStream.range(0, types.size())
                    .mapToObj(i -> new Output(i, new FieldPath(List.of(types.get(i)))))
                    .toList();
        }

        /** The vector that holds a row's value; null if a struct around it is NULL. */
        public @Nullable ValueVector in(Cells batches, int row) throws IOException {
            ValueVector vector = batches.vector(position, row);
            for (int depth = 1; depth < path.fields().size(); depth++) {
                if (vector.isNull(batches.index(position, row))) {
                    return null;
                }
                vector = ((StructVector) vector)
                        .getChild(path.fields().get(depth).getName());
            }
            return vector;
        }
    }

    /** @param added the columns of a search, and those that number the rows */
    Columns(List<TField> table, Collection<String> added) {
        schema = new ArrayList<>(table);
        added.forEach(name -> {
            if (table.stream().anyMatch(field -> field.getName().equals(name))) {
                throw BackendException.invalid("The table has a column " + name + " of its own; rename it to search");
            }
            schema.add(RowColumn.named(name)
                    .map(kind -> kind.field(ADDED_ID))
                    .orElseGet(() -> QueryBatch.addedColumn(ADDED_ID, name)));
        });
    }

    /** Of all top-level columns, whether they are read or not. */
    List<String> available() {
        return Lists.transform(schema, TField::getName);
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

    /** Also reads the columns that a filter needs. */
    void readFor(Filter filter) {
        for (TField field : schema) {
            if (field.getKind() != TTypeKind.UNSUPPORTED && filter.reads(List.of(field.getName()))) {
                position(field);
            }
        }
    }

    /** Without those that number the rows, which are not read. */
    List<TField> fields() {
        return read.stream().filter(field -> rowColumn(field).isEmpty()).toList();
    }

    /** Those that are asked for, by their positions. */
    SortedMap<Integer, RowColumn> rowColumns() {
        SortedMap<Integer, RowColumn> found = new TreeMap<>();
        IntStream.range(0, read.size()).forEach(i -> rowColumn(read.get(i)).ifPresent(kind -> found.put(i, kind)));
        return found;
    }

    boolean needsAddresses() {
        return !rowColumns().isEmpty();
    }

    private static Optional<RowColumn> rowColumn(TField field) {
        return field.getId() == ADDED_ID ? RowColumn.named(field.getName()) : Optional.empty();
    }

    @CanIgnoreReturnValue
    private int position(TField field) {
        if (!read.contains(field)) {
            read.add(field);
        }
        return read.indexOf(field);
    }
}
