package io.squire.be.plan;

import static java.util.Objects.requireNonNull;

import io.squire.be.arrow.Cells;
import io.squire.be.lance.Batches;
import io.squire.be.lance.RowNumbers;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.RowAddress;
import io.squire.be.resident.Lease;
import io.squire.be.resident.ResidentColumn;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.RowColumn;
import io.squire.thrift.TField;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** The hits of a search as one batch, whose values stay where they are, in resident columns. */
final class ResidentHits implements Cells, Closeable {

    private final long[] addresses;
    private final List<Source> columns;
    private boolean begun;

    private sealed interface Source {}

    private record Stored(Map<Integer, ResidentColumn> fragments) implements Source {}

    private record Added(FieldVector values) implements Source {}

    private ResidentHits(long[] addresses, List<Source> columns) {
        this.addresses = addresses;
        this.columns = columns;
    }

    /** Empty unless every hit is resident in every stored column. It counts as a search of each. */
    static Optional<ResidentHits> of(
            Snapshot snapshot,
            long[] addresses,
            Map<String, float[]> ranks,
            List<TField> fields,
            Lease lease,
            Share share)
            throws IOException {
        BufferAllocator allocator = snapshot.allocator();
        Map<String, Stored> stored = new HashMap<>();
        for (TField field : fields) {
            if (!ranks.containsKey(field.getName())) {
                stored.put(field.getName(), new Stored(lease.column(snapshot, new FieldPath(List.of(field)), share)));
            }
        }
        for (Stored column : stored.values()) {
            if (!LongStream.of(addresses)
                    .allMatch(address -> column.fragments().containsKey(RowAddress.fragment(address)))) {
                return Optional.empty();
            }
        }
        List<Source> columns = new ArrayList<>();
        for (TField field : fields) {
            float[] rank = ranks.get(field.getName());
            columns.add(
                    rank == null
                            ? requireNonNull(stored.get(field.getName()))
                            : new Added(Batches.ranks(Batches.rankColumn(field, allocator), rank, 0, rank.length)));
        }
        return Optional.of(new ResidentHits(addresses, columns));
    }

    void addRowColumns(Snapshot snapshot, SortedMap<Integer, RowColumn> kinds) throws IOException {
        for (Map.Entry<Integer, RowColumn> kind : kinds.entrySet()) {
            UInt8Vector numbers = new UInt8Vector(kind.getValue().column(), snapshot.allocator());
            columns.add(kind.getKey(), new Added(numbers));
            new RowNumbers(snapshot).fill(numbers, kind.getValue(), addresses.length, row -> addresses[row]);
        }
    }

    @Override
    public boolean next() {
        boolean first = !begun;
        begun = true;
        return first;
    }

    @Override
    public int rows() {
        return addresses.length;
    }

    @Override
    public ValueVector vector(int position, int row) {
        return columns.get(position) instanceof Added added
                ? added.values()
                : chunk(position, row).vector();
    }

    @Override
    public int index(int position, int row) {
        return columns.get(position) instanceof Added
                ? row
                : RowAddress.offset(addresses[row]) - chunk(position, row).first();
    }

    @Override
    public DictionaryProvider dictionaries() {
        return new DictionaryProvider.MapDictionaryProvider();
    }

    @Override
    public void close() {
        columns.forEach(column -> {
            if (column instanceof Added added) {
                added.values().close();
            }
        });
    }

    private ResidentColumn.Chunk chunk(int position, int row) {
        return requireNonNull(((Stored) columns.get(position)).fragments().get(RowAddress.fragment(addresses[row])))
                .chunkOf(RowAddress.offset(addresses[row]));
    }
}
