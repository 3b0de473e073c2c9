package io.squire.be.rows;

import io.squire.common.arrow.Span;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Finds the lists that Lance 7 cannot write in its usual layout. That has chunks of values, each with a mark for every NULL or
 * empty list between them. Lance checks only that the marks fit on average, and so panics or loses values where they cluster.
 */
public final class SparseLists {
    private static final int CHUNK_VALUES = 4096;

    /** At a byte each, these and the marks of the values fill half of a chunk's 32 KiB. */
    private static final int MAX_GAPS = 12_000;

    private final Field field;
    private final List<SparseLists> children;
    private final boolean hasList;

    // A chunk may start anywhere, and so lies within two neighbouring stretches of its size.
    private long values;
    private long gaps;
    private long gapsBefore;
    private boolean sparse;

    private SparseLists(Field field) {
        this.field = field;
        this.children = field.getType() instanceof ArrowType.FixedSizeList
                ? List.of()
                : field.getChildren().stream().map(SparseLists::new).toList();
        this.hasList = isList() || children.stream().anyMatch(child -> child.hasList);
    }

    /** The fields of the rows, in which the columns with such lists ask for the layout that has no chunks. */
    public static List<Field> withSafeLayouts(RowSource rows) throws IOException {
        List<SparseLists> columns = rows.fields().stream().map(SparseLists::new).toList();
        if (columns.stream().anyMatch(column -> column.hasList)) {
            rows.each(batch -> {
                for (int i = 0; i < columns.size(); i++) {
                    columns.get(i).count(batch.getVector(i), 0, batch.getRowCount());
                }
            });
        }
        return columns.stream()
                .map(column -> column.hasSparseList() ? withoutChunks(column.field) : column.field)
                .toList();
    }

    private boolean isList() {
        return !children.isEmpty() && !(field.getType() instanceof ArrowType.Struct);
    }

    private void count(ValueVector vector, int from, int to) {
        for (int row = from; hasList && row < to; row++) {
            if (vector.isNull(row)) {
                addGap();
            } else if (vector instanceof StructVector struct) {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).count(struct.getChildByOrdinal(i), row, row + 1);
                }
            } else {
                addList(Span.of(vector, row));
            }
        }
    }

    private void addList(Span list) {
        if (list.size() == 0) {
            addGap();
            return;
        }
        long stretches = (values + list.size()) / CHUNK_VALUES - values / CHUNK_VALUES;
        values += list.size();
        if (stretches > 0) {
            gapsBefore = stretches == 1 ? gaps : 0;
            gaps = 0;
        }
        children.get(0).count(list.elements(), list.start(), list.end());
    }

    /** It is one in every list further in too. */
    private void addGap() {
        gaps++;
        sparse |= gapsBefore + gaps > MAX_GAPS;
        children.forEach(SparseLists::addGap);
    }

    private boolean hasSparseList() {
        return (isList() && sparse) || children.stream().anyMatch(SparseLists::hasSparseList);
    }

    /** Lance takes the layout from the column, unless it makes a dictionary of an innermost field's values. */
    private static Field withoutChunks(Field field) {
        Map<String, String> metadata = new HashMap<>(field.getMetadata());
        metadata.put("lance-encoding:structural-encoding", "fullzip");
        metadata.put("lance-encoding:dict-size-ratio", "0.000000001");
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), field.getType(), null, metadata),
                field.getType() instanceof ArrowType.FixedSizeList
                        ? field.getChildren()
                        : field.getChildren().stream()
                                .map(SparseLists::withoutChunks)
                                .toList());
    }
}
