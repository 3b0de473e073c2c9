package io.squire.be.plan;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import io.squire.be.lance.Jsonb;
import io.squire.be.lance.Widths;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.arrow.Page;
import io.squire.common.arrow.ValueCopier;
import io.squire.common.plan.QueryBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;

/** Copies values into batches of its own, with one column for each output. */
final class CopiedRows implements Rows, Closeable {
    private static final int BATCH_ROWS = 4096;

    private final Cells source;
    private final List<Columns.Output> outputs;
    private final Map<Integer, UnaryOperator<String>> excerpts;
    private final List<Field> fields;
    private final BufferAllocator allocator;
    private Page batch;
    private int row;
    private int sourceRows;

    /** @param excerpts by the position of an output, what replaces its text */
    CopiedRows(
            Cells source,
            List<Columns.Output> outputs,
            Map<Integer, UnaryOperator<String>> excerpts,
            BufferAllocator allocator) {
        this.source = source;
        this.outputs = outputs;
        this.excerpts = excerpts;
        this.allocator = allocator;
        this.fields = IntStream.range(0, outputs.size())
                .mapToObj(i -> ArrowTypes.field(
                        "c" + i,
                        excerpts.containsKey(i)
                                ? QueryBatch.textColumn()
                                : outputs.get(i).path().leaf()))
                .toList();
        this.batch = Page.allocate(fields, 0, allocator);
    }

    @Override
    public boolean next() throws IOException {
        while (row == sourceRows) {
            if (!source.next()) {
                return false;
            }
            row = 0;
            sourceRows = source.rows();
        }
        long width = 1
                + Widths.byTypes(
                        Lists.transform(outputs, output -> output.path().leaf()));
        int most =
                (int) Longs.constrainToRange(AccessPath.PAGE_BYTES / width, 1, Math.min(BATCH_ROWS, sourceRows - row));
        // The reader may still hold the buffers of the last batch.
        Page previous = batch;
        batch = Page.allocate(fields, most, allocator);
        previous.close();
        ValueCopier copier = new ValueCopier(source.dictionaries(), Jsonb::text);
        int rows = 0;
        for (long bytes = 0; rows < most && bytes < AccessPath.PAGE_BYTES; rows++, row++) {
            for (int i = 0; i < outputs.size(); i++) {
                bytes += copy(copier, i, rows);
            }
        }
        batch.setRows(rows);
        return true;
    }

    @Override
    public int rows() {
        return batch.rows();
    }

    @Override
    public FieldVector column(int position) {
        return batch.column(position);
    }

    @Override
    public DictionaryProvider dictionaries() {
        return new DictionaryProvider.MapDictionaryProvider();
    }

    @Override
    public void close() {
        batch.close();
    }

    private long copy(ValueCopier copier, int position, int to) throws IOException {
        Columns.Output output = outputs.get(position);
        ValueVector from = output.in(source, row);
        int index = source.index(output.position(), row);
        UnaryOperator<String> excerpt = excerpts.isEmpty() ? null : excerpts.get(position);
        if (excerpt == null) {
            return copier.copy(batch.column(position), to, from, index);
        }
        if (from == null || from.isNull(index)) {
            return 0;
        }
        byte[] html =
                excerpt.apply(text(from.getObject(index), from.getField())).getBytes(StandardCharsets.UTF_8);
        ((VarCharVector) batch.column(position)).setSafe(to, html);
        return html.length;
    }

    /** The texts of a list stand on a line each. */
    private String text(Object value, Field field) {
        if (field.getDictionary() != null) {
            FieldVector words =
                    source.dictionaries().lookup(field.getDictionary().getId()).getVector();
            return Objects.toString(words.getObject(((Number) value).intValue()), "");
        }
        return value instanceof List<?> texts
                ? texts.stream()
                        .filter(Objects::nonNull)
                        .map(one -> text(one, field.getChildren().get(0)))
                        .collect(Collectors.joining("\n"))
                : value.toString();
    }
}
