package io.squire.fe.result;

import io.squire.common.arrow.ArrowValues;
import io.squire.thrift.TField;
import io.squire.thrift.TValue;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;

/**
 * Some rows of a result, by column. Its vectors are valid only during the call that gets it.
 *
 * @param zone in which a time is shown
 */
public record Batch(int rows, List<Source> columns, ZoneId zone) {
    /** Where the values of one column are. */
    public sealed interface Source {}

    /** As a backend sent them. */
    public record Values(TField type, FieldVector vector) implements Source {}

    public record Constant(TValue value) implements Source {}

    List<TValue> row(int row) {
        ArrowValues reader = new ArrowValues(zone);
        List<TValue> values = new ArrayList<>(columns.size());
        for (Source column : columns) {
            values.add(
                    column instanceof Values sent
                            ? reader.of(sent.type(), sent.vector(), row)
                            : ((Constant) column).value());
        }
        return values;
    }
}
