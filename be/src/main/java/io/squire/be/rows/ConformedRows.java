package io.squire.be.rows;

import io.squire.be.error.BackendException;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Rows in the types of the columns that they are for. Values that have the right type already are not copied.
 *
 * @param skipped so many leading columns of the streams are left out
 * @param fields one for each of the others
 */
public record ConformedRows(
        ArrowStreams streams, int skipped, List<Field> fields, ZoneId zone, BufferAllocator allocator)
        implements RowSource {

    @Override
    public int rows() {
        return streams.rows();
    }

    @Override
    public void each(Sink sink) throws IOException {
        int[] before = {0};
        streams.each((batch, dictionaries) -> {
            List<FieldVector> converted = new ArrayList<>();
            try {
                List<FieldVector> columns = new ArrayList<>();
                for (Field field : fields) {
                    FieldVector column = batch.getVector(skipped + columns.size());
                    if (!sameLayout(column.getField(), field)) {
                        converted.add(field.createVector(allocator));
                        convert(column, converted.get(converted.size() - 1), dictionaries, before[0]);
                        column = converted.get(converted.size() - 1);
                    }
                    columns.add(column);
                }
                sink.accept(new VectorSchemaRoot(fields, columns, batch.getRowCount()));
                before[0] += batch.getRowCount();
            } finally {
                converted.forEach(FieldVector::close);
            }
        });
    }

    private void convert(FieldVector source, FieldVector target, DictionaryProvider dictionaries, int rowsBefore) {
        ValueReader reader = new ValueReader(dictionaries);
        ValueWriter writer = new ValueWriter(zone);
        target.setInitialCapacity(source.getValueCount());
        target.allocateNew();
        for (int row = 0; row < source.getValueCount(); row++) {
            try {
                writer.write(target, row, reader.read(source, row));
            } catch (Misfit | DateTimeException e) {
                throw BackendException.invalid(
                        "Row %d does not fit column %s of type %s: %s; correct or convert the value"
                                .formatted(
                                        rowsBefore + row + 1,
                                        target.getName(),
                                        TypeNames.of(target.getField()),
                                        e instanceof Misfit ? e.getMessage() : "it is beyond the calendar"));
            }
        }
        target.setValueCount(source.getValueCount());
    }

    /** A client's binary JSON is made anew, so that nothing else is stored as JSON. */
    private static boolean sameLayout(Field source, Field target) {
        List<Field> children = source.getChildren();
        return source.getDictionary() == null
                && !JsonColumns.isStored(target)
                && !JsonColumns.isStored(source)
                && source.getType().equals(target.getType())
                && children.size() == target.getChildren().size()
                && IntStream.range(0, children.size()).allMatch(i -> {
                    Field child = target.getChildren().get(i);
                    return sameLayout(children.get(i), child)
                            && (!(source.getType() instanceof ArrowType.Struct)
                                    || children.get(i).getName().equals(child.getName()));
                });
    }
}
