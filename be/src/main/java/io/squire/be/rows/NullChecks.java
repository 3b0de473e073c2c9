package io.squire.be.rows;

import io.squire.be.error.BackendException;
import io.squire.common.arrow.Span;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The same rows, whose reading fails at a NULL where a column allows none.
 *
 * @param declared the table's, one for each field of the source
 */
public record NullChecks(RowSource source, List<Field> declared) implements RowSource.Forwarding {

    @Override
    public void each(Sink sink) throws IOException {
        source.each(batch -> {
            for (int i = 0; i < declared.size(); i++) {
                require(declared.get(i), declared.get(i).getName(), batch.getVector(i), 0, batch.getRowCount());
            }
            sink.accept(batch);
        });
    }

    private static void require(Field field, String path, ValueVector vector, int from, int to) {
        if (!isConstrained(field)) {
            return;
        }
        for (int row = from; row < to; row++) {
            if (vector.isNull(row)) {
                if (!field.isNullable()) {
                    throw BackendException.invalid(
                            "Column " + path
                                    + " is declared as non-nullable but contains null values; give each row a value, or allow NULL there");
                }
            } else if (vector instanceof StructVector struct) {
                for (int i = 0; i < field.getChildren().size(); i++) {
                    Field member = field.getChildren().get(i);
                    require(member, path + "." + member.getName(), struct.getChildByOrdinal(i), row, row + 1);
                }
            } else if (!field.getChildren().isEmpty()) {
                Span span = Span.of(vector, row);
                require(field.getChildren().get(0), path + "[]", span.elements(), span.start(), span.end());
            }
        }
    }

    private static boolean isConstrained(Field field) {
        return !field.isNullable() || field.getChildren().stream().anyMatch(NullChecks::isConstrained);
    }
}
