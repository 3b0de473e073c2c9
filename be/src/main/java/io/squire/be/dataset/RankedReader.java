package io.squire.be.dataset;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Fetches the hits of a search in their order, a batch at a time, and puts their ranks among the columns. */
final class RankedReader extends ArrowReader {
    private static final int BATCH_ROWS = 1024;

    private final Snapshot snapshot;
    private final long[] addresses;
    private final Map<String, float[]> ranks;
    private final List<TField> columns;
    private final List<FieldPath> stored;
    private final Map<String, Float4Vector> rankColumns = new HashMap<>();
    private final Optional<UInt8Vector> addressColumn;
    private final Closer empty = Closer.create();
    private @Nullable ArrowReader taken;
    private List<FieldVector> vectors = List.of();
    private int start;
    private int end;
    private boolean begun;

    RankedReader(
            Snapshot snapshot,
            long[] addresses,
            Map<String, float[]> ranks,
            List<TField> columns,
            boolean withAddresses)
            throws IOException {
        super(snapshot.allocator());
        this.snapshot = snapshot;
        this.addresses = addresses;
        this.ranks = ranks;
        this.columns = columns;
        this.stored = columns.stream()
                .filter(column -> !ranks.containsKey(column.getName()))
                .map(column -> new FieldPath(List.of(column)))
                .toList();
        this.addressColumn =
                withAddresses ? Optional.of(new UInt8Vector(Batches.ADDRESS, allocator)) : Optional.empty();
        try {
            // Readers ask for the types before the first batch.
            fetch();
        } catch (Exception e) {
            closeReadSource();
            throw e;
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (begun && end < addresses.length) {
            fetch();
            return true;
        }
        boolean first = !begun;
        begun = true;
        return first && end > 0;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return new VectorSchemaRoot(Lists.transform(vectors, FieldVector::getField), vectors, end - start);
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
        rankColumns.values().forEach(Float4Vector::close);
        addressColumn.ifPresent(UInt8Vector::close);
        if (taken != null) {
            taken.close();
        }
        empty.close();
    }

    private void fetch() throws IOException {
        start = end;
        end = Math.min(addresses.length, start + BATCH_ROWS);
        Iterator<FieldVector> read = stored.isEmpty() ? Collections.emptyIterator() : take().iterator();
        List<FieldVector> all = new ArrayList<>();
        columns.forEach(column -> all.add(ranks.containsKey(column.getName()) ? ranks(column.getName()) : read.next()));
        addressColumn.ifPresent(column -> {
            column.allocateNew(end - start);
            IntStream.range(start, end).forEach(row -> column.set(row - start, addresses[row]));
            column.setValueCount(end - start);
            all.add(column);
        });
        vectors = all;
    }

    private Float4Vector ranks(String name) {
        return Batches.ranks(
                rankColumns.computeIfAbsent(name, first -> new Float4Vector(name, allocator)),
                requireNonNull(ranks.get(name)),
                start,
                end);
    }

    private List<FieldVector> take() throws IOException {
        if (end == 0) {
            // Lance takes no empty list, but a scan of nothing has the types too.
            LanceScanner scanner = snapshot.unindexed()
                    .newScan(new ScanOptions.Builder()
                            .columns(Lists.transform(stored, each -> Batches.spelling(each.leaf())))
                            .fragmentIds(List.of())
                            .build());
            empty.register(() -> AutoCloseables.closeNoChecked(scanner));
            taken = scanner.scanBatches();
            return taken.getVectorSchemaRoot().getFieldVectors();
        }
        if (taken != null) {
            taken.close();
            taken = null;
        }
        taken = Batches.takeRows(snapshot, Arrays.copyOfRange(addresses, start, end), stored);
        checkState(
                taken.loadNextBatch() && taken.getVectorSchemaRoot().getRowCount() == end - start,
                "Lance did not return every hit");
        return taken.getVectorSchemaRoot().getFieldVectors();
    }
}
