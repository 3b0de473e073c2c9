package io.squire.be.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.HeldBatches;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.arrow.Page;
import io.squire.common.arrow.Span;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TFacet;
import io.squire.thrift.TFacetKey;
import io.squire.thrift.TField;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Counts how often each text occurs in one column of another path. Its one batch has the texts and their counts.
 *
 * @param column of text, or of lists of texts
 */
record FacetScan(
        AccessPath source, Columns.Output column, TFacet asked, BufferAllocator allocator, QueryContext context)
        implements AccessPath {
    /** The engine takes over beyond so many bytes of different texts. */
    private static final int MAX_BYTES = 4 << 20;

    private static final int GROUP_BYTES = 128;
    private static final ImmutableList<TField> COLUMNS = ImmutableList.of(
            QueryBatch.textColumn(), new TField(-1, "count", false, TTypeKind.BIGINT, "bigint", "int<64>"));

    private static final class Group {
        final byte @Nullable [] text;
        long count;

        Group(byte @Nullable [] text) {
            this.text = text;
        }
    }

    @Override
    public List<Columns.Output> outputs(List<Columns.Output> asked) {
        return Columns.Output.inOrder(COLUMNS);
    }

    @Override
    public long count() {
        throw BackendException.invalid("A scan gives a count or a facet, not both");
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        List<Group> groups = groups(source.cells(resources)).stream()
                .sorted(order())
                .skip(asked.getOffset())
                .limit(asked.getLimit())
                .toList();
        Page page = Page.allocate(
                COLUMNS.stream()
                        .map(type -> ArrowTypes.field(type.getName(), type))
                        .toList(),
                groups.size(),
                allocator);
        resources.register(page::close);
        for (int row = 0; row < groups.size(); row++) {
            byte[] text = groups.get(row).text;
            if (text != null) {
                ((VarCharVector) page.column(0)).setSafe(row, text);
            }
            ((BigIntVector) page.column(1)).setSafe(row, groups.get(row).count);
        }
        page.setRows(groups.size());
        return new HeldBatches(List.of(List.of(page.column(0), page.column(1))), 0);
    }

    @Override
    public long mostRows() {
        return source.mostRows();
    }

    @Override
    public List<String> describe() throws IOException {
        return Stream.concat(
                        source.describe().stream(),
                        Stream.of("Facet: " + column.path().dotted()))
                .toList();
    }

    @Override
    public List<String> warnings() {
        return source.warnings();
    }

    private Collection<Group> groups(Cells cells) throws IOException {
        boolean lists = column.path().leaf().getKind() == TTypeKind.ARRAY;
        Counts counts = new Counts();
        while (cells.next()) {
            context.check();
            for (int row = 0, rows = cells.rows(); row < rows; row++) {
                ValueVector values = column.in(cells, row);
                int index = cells.index(column.position(), row);
                if (!lists) {
                    counts.add(values, index);
                } else if (values != null && !values.isNull(index)) {
                    Span list = Span.of(values, index);
                    for (int element = list.start(); element < list.end(); element++) {
                        counts.add(list.elements(), element);
                    }
                }
            }
        }
        return counts.groups.values();
    }

    /** Ties go by the text, so that pages neither repeat nor skip a group. */
    private Comparator<Group> order() {
        return Stream.concat(asked.getOrder().stream(), Stream.of(new TFacetKey(false, true, true)))
                .map(FacetScan::order)
                .reduce(Comparator::thenComparing)
                .orElseThrow();
    }

    private static Comparator<Group> order(TFacetKey key) {
        if (key.isBy_count()) {
            return Comparator.comparingLong(group -> key.isAscending() ? group.count : -group.count);
        }
        Comparator<byte[]> ascending = Arrays::compareUnsigned;
        Comparator<byte[]> bytes = key.isAscending() ? ascending : ascending.reversed();
        return Comparator.comparing(
                group -> group.text, key.isNulls_first() ? Comparator.nullsFirst(bytes) : Comparator.nullsLast(bytes));
    }

    private static final class Counts {
        final Map<@Nullable ByteBuffer, Group> groups = new HashMap<>();
        private long bytes;

        void add(@Nullable ValueVector texts, int index) {
            byte[] text = texts == null || texts.isNull(index) ? null : ((VariableWidthFieldVector) texts).get(index);
            groups.computeIfAbsent(text == null ? null : ByteBuffer.wrap(text), first -> newGroup(text)).count++;
        }

        private Group newGroup(byte @Nullable [] text) {
            bytes += GROUP_BYTES + (text == null ? 0 : text.length);
            if (bytes > MAX_BYTES) {
                throw new BackendException(
                        TStatusCode.MEM_LIMIT_EXCEEDED,
                        "The facet has too many values for one scan; run it in the engine");
            }
            return new Group(text);
        }
    }
}
