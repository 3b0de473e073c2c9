package io.squire.be.lance;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.primitives.Longs;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Fetches rows in a given order, in batches of about so many bytes, and puts any ranks among the columns. It reads nothing ahead. */
final class RankedReader extends ArrowReader {
    private static final int MAX_BATCH_ROWS = 32_768;
    /** Later rows may be wider than those seen. */
    private static final int GROWTH = 8;

    private static final int FIRST_BATCH_ROWS = 256;

    private final Snapshot snapshot;
    private final Addresses source;
    private final long batchBytes;
    private final Map<String, float[]> ranks;
    private final List<TField> columns;
    private final List<FieldPath> stored;
    private final Map<String, FieldVector> rankColumns = new HashMap<>();
    private final Optional<UInt8Vector> addressColumn;
    private final Closer empty = Closer.create();
    private @Nullable ArrowReader taken;
    private List<FieldVector> vectors = List.of();
    private long[] addresses = {};
    private long start;
    private int batchRows;
    private boolean begun;

    RankedReader(
            Snapshot snapshot,
            Addresses source,
            Map<String, float[]> ranks,
            List<TField> columns,
            boolean withAddresses,
            long batchBytes)
            throws IOException {
        super(snapshot.allocator());
        this.snapshot = snapshot;
        this.source = source;
        this.batchBytes = batchBytes;
        this.batchRows = (int) Longs.constrainToRange(
                batchBytes / (1 + Widths.atMost(snapshot.layout(), columns)), 1, FIRST_BATCH_ROWS);
        this.ranks = ranks;
        this.columns = columns;
        this.stored = columns.stream()
                .filter(column -> !ranks.containsKey(column.getName()))
                .map(column -> new FieldPath(List.of(column)))
                .toList();
        this.addressColumn =
                withAddresses ? Optional.of(new UInt8Vector(Batches.ADDRESS, allocator)) : Optional.empty();
        try { // Readers ask for the types before the first batch.
            fetch(source.next(batchRows));
        } catch (Exception e) {
            closeReadSource();
            throw e;
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (!begun) {
            begun = true;
            return addresses.length > 0;
        }
        long[] more = source.next(batchRows);
        if (more.length > 0) {
            fetch(more);
        }
        return more.length > 0;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return new VectorSchemaRoot(Lists.transform(vectors, FieldVector::getField), vectors, addresses.length);
    }

    @Override
    public Map<Long, Dictionary> getDictionaryVectors() throws IOException {
        return taken == null ? Map.of() : taken.getDictionaryVectors();
    }

    @Override
    public Dictionary lookup(long id) {
        return requireNonNull(taken).lookup(id);
    }

    @Override
    public Set<Long> getDictionaryIds() {
        return taken == null ? Set.of() : taken.getDictionaryIds();
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected Schema readSchema() {
        return getVectorSchemaRoot().getSchema();
    }

    @Override
    protected void closeReadSource() throws IOException {
        rankColumns.values().forEach(FieldVector::close);
        addressColumn.ifPresent(UInt8Vector::close);
        if (taken != null) {
            taken.close();
        }
        empty.close();
    }

    private void fetch(long[] next) throws IOException {
        start += addresses.length;
        addresses = next;
        Iterator<FieldVector> read = stored.isEmpty() ? Collections.emptyIterator() : take().iterator();
        List<FieldVector> all = new ArrayList<>();
        columns.forEach(column -> all.add(ranks.containsKey(column.getName()) ? ranks(column) : read.next()));
        addressColumn.ifPresent(column -> {
            column.allocateNew(next.length);
            IntStream.range(0, next.length).forEach(row -> column.set(row, next[row]));
            column.setValueCount(next.length);
            all.add(column);
        });
        vectors = all;
        long bytes = all.stream().mapToLong(FieldVector::getBufferSize).sum();
        batchRows = (int) Longs.constrainToRange(
                batchBytes * next.length / (1 + bytes), 1, Math.min(MAX_BATCH_ROWS, GROWTH * batchRows));
    }

    private FieldVector ranks(TField column) {
        return Batches.ranks(
                rankColumns.computeIfAbsent(column.getName(), first -> Batches.rankColumn(column, allocator)),
                requireNonNull(ranks.get(column.getName())),
                (int) start,
                (int) start + addresses.length);
    }

    private List<FieldVector> take() throws IOException {
        if (addresses.length == 0) {
            // Lance takes no empty list, but a scan of nothing has the types too.
            taken = empty.register(LanceScan.ofFields(Lists.transform(stored, FieldPath::leaf))
                            .inFragments(List.of())
                            .open(snapshot))
                    .takeReader();
            return taken.getVectorSchemaRoot().getFieldVectors();
        }
        if (taken != null) {
            taken.close();
            taken = null;
        }
        taken = JoinedStructs.take(snapshot, addresses, stored);
        checkState(
                taken.loadNextBatch() && taken.getVectorSchemaRoot().getRowCount() == addresses.length,
                "Lance did not return every row");
        return taken.getVectorSchemaRoot().getFieldVectors();
    }
}
