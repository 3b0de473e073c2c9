package io.squire.be.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.squire.be.lance.Batches;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.manifest.RowIds;
import io.squire.be.manifest.RowVersions;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.DataFilePb;
import io.squire.be.proto.DeletionsPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.rows.Keys;
import io.squire.be.storage.Storage;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TVersionSelector;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What writes need to know of the rows in one version. Lance is asked only for what no cache has. */
final class StoredRows implements Closeable {
    private static final int MAX_DELETION_FILE_BYTES = 256 << 20;

    private final Storage dataset;
    private final TableVersion version;
    private final Datasets datasets;
    private final DerivedCache cache;
    private final Map<Integer, RoaringBitmap> deleted = new HashMap<>();
    private final Map<Integer, RowIds> rowIds = new HashMap<>();
    private final Map<Integer, RowVersions> createdAt = new HashMap<>();
    private final Map<List<String>, Map<Integer, Keys>> keys = new HashMap<>();
    private long keyBytes;
    private @Nullable Snapshot snapshot;

    /** What a row keeps through an update, in a table with stable row ids. */
    record Identity(long rowId, long createdAt) {}

    /** Gives for one new row after the other the identity of the stored row that it replaces, if it does. */
    interface Lineage {
        Optional<Identity> next() throws IOException;
    }

    /** Is given the keys of a fragment's rows, deleted ones included. */
    interface KeySink {
        void accept(int fragment, Keys keys) throws IOException;
    }

    private record DeletedRows(String uri, int fragment, String file) implements DerivedCache.Key<RoaringBitmap> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, fragment);
        }
    }

    private record FragmentKeys(List<DataFilePb> files, List<Integer> fieldIds) implements DerivedCache.Key<Keys> {}

    StoredRows(Storage dataset, TableVersion version, Datasets datasets) {
        this.dataset = dataset;
        this.version = version;
        this.datasets = datasets;
        this.cache = datasets.writeCache();
    }

    TableVersion version() {
        return version;
    }

    /** Callers must not change it. */
    RoaringBitmap deleted(FragmentEntry fragment) throws IOException {
        RoaringBitmap offsets = deleted.get(fragment.id());
        if (offsets == null) {
            Optional<String> file = fragment.deletionFile();
            offsets = file.isEmpty()
                    ? new RoaringBitmap()
                    : cache.get(
                            new DeletedRows(dataset.uri(), fragment.id(), file.get()),
                            () -> read(fragment, file.get()),
                            RoaringBitmap::getLongSizeInBytes);
            deleted.put(fragment.id(), offsets);
        }
        return offsets;
    }

    /** Saves the next write a read of what this one writes. */
    void rememberDeleted(FragmentEntry fragment, RoaringBitmap offsets) {
        cache.put(
                new DeletedRows(
                        dataset.uri(), fragment.id(), fragment.deletionFile().orElseThrow()),
                offsets,
                offsets.getLongSizeInBytes());
    }

    void rememberKeys(FragmentPb fragment, List<String> columns, Keys found) {
        cache.put(new FragmentKeys(fragment.getFilesList(), fieldIds(columns)), found, found.bytes());
    }

    void eachKeys(List<String> columns, KeySink sink) throws IOException {
        Map<Integer, Keys> known = keys.computeIfAbsent(columns, first -> new HashMap<>());
        List<Integer> fieldIds = fieldIds(columns);
        List<FragmentEntry> missing = new ArrayList<>();
        long missingRows = 0;
        for (FragmentEntry fragment : version.fragments().values()) {
            Keys found = known.get(fragment.id());
            if (found == null) {
                found = cache.find(new FragmentKeys(fragment.message().getFilesList(), fieldIds))
                        .orElse(null);
                if (found != null && keyBytes < cache.maxValueBytes()) {
                    keyBytes += found.bytes();
                    known.put(fragment.id(), found);
                }
            }
            if (found != null) {
                sink.accept(fragment.id(), found);
                continue;
            }
            missing.add(fragment);
            missingRows += fragment.physicalRows();
            if (missingRows >= DataFiles.FRAGMENT_ROWS) {
                load(missing, columns, sink);
                missing.clear();
                missingRows = 0;
            }
        }
        if (!missing.isEmpty()) {
            load(missing, columns, sink);
        }
    }

    Identity identity(long address) throws IOException {
        FragmentEntry fragment = version.fragmentOf(address);
        int offset = RowAddress.offset(address);
        return new Identity(
                rowIds(fragment).at(offset),
                createdAt
                        .computeIfAbsent(
                                fragment.id(),
                                id -> new RowVersions(fragment.message().getCreatedAt()))
                        .at(offset));
    }

    /** One batch, in the order of the addresses. */
    Batches take(long[] addresses, List<Field> columns) throws IOException {
        return Batches.take(
                snapshot(),
                addresses,
                columns.stream()
                        .map(column -> new FieldPath(List.of(version.columns().type(column))))
                        .toList());
    }

    boolean hasNull(FieldPath column) throws IOException {
        String quoted = column.names().stream()
                .map(name -> "`" + name.replace("`", "``") + "`")
                .collect(Collectors.joining("."));
        return LanceScan.ofAddresses()
                        .where(quoted + " IS NULL")
                        .open(snapshot())
                        .firstAddresses(1, () -> {})
                        .length
                > 0;
    }

    @Override
    public void close() throws IOException {
        if (snapshot != null) {
            snapshot.close();
        }
    }

    private List<Integer> fieldIds(List<String> columns) {
        return columns.stream()
                .map(name ->
                        version.columns().type(version.columns().find(name)).getId())
                .toList();
    }

    private RowIds rowIds(FragmentEntry fragment) throws IOException {
        if (!rowIds.containsKey(fragment.id())) {
            rowIds.put(fragment.id(), RowIds.read(dataset, fragment.rowIds()));
        }
        return requireNonNull(rowIds.get(fragment.id()));
    }

    private Snapshot snapshot() throws IOException {
        if (snapshot == null) {
            snapshot = datasets.open(dataset, new TVersionSelector().setVersion(version.number()));
        }
        if (!snapshot.manifest().stamp().equals(version.stamp())) {
            throw Versions.gone();
        }
        return snapshot;
    }

    private void load(List<FragmentEntry> fragments, List<String> columns, KeySink sink) throws IOException {
        Map<Integer, Keys> loaded = new HashMap<>();
        fragments.forEach(fragment -> loaded.put(fragment.id(), new Keys(Math.toIntExact(fragment.physicalRows()))));
        try (Batches read = LanceScan.ofFields(
                        Lists.transform(version.columns().findAll(columns), version.columns()::type))
                .withAddresses(true)
                .inFragments(Lists.transform(fragments, FragmentEntry::id))
                .open(snapshot().undeleted())) {
            while (read.next()) {
                List<FieldVector> vectors = new ArrayList<>();
                while (vectors.size() < columns.size()) {
                    vectors.add(read.column(vectors.size()));
                }
                UInt8Vector addresses = read.addresses();
                for (int row = 0; row < addresses.getValueCount(); row++) {
                    long address = addresses.get(row);
                    requireNonNull(loaded.get(RowAddress.fragment(address)))
                            .set(RowAddress.offset(address), vectors, row);
                }
            }
        }
        for (FragmentEntry fragment : fragments) {
            Keys found = requireNonNull(loaded.get(fragment.id()));
            rememberKeys(fragment.message(), columns, found);
            sink.accept(fragment.id(), found);
        }
    }

    private RoaringBitmap read(FragmentEntry fragment, String path) throws IOException {
        DeletionsPb entry = fragment.message().getDeletions();
        Storage home = entry.hasBase()
                ? dataset.base(version.manifest().base(entry.getBase()).orElseThrow())
                : dataset;
        byte[] file = home.read(path, MAX_DELETION_FILE_BYTES).orElseThrow(() -> new NoSuchFileException(path));
        RoaringBitmap offsets = new RoaringBitmap();
        if (entry.getIsBitmap()) {
            offsets.deserialize(ByteBuffer.wrap(file));
        } else {
            try (ArrowFileReader reader = new ArrowFileReader(
                    new ByteArrayReadableSeekableByteChannel(file),
                    datasets.allocator(),
                    CommonsCompressionFactory.INSTANCE)) {
                while (reader.loadNextBatch()) {
                    BaseIntVector column =
                            (BaseIntVector) reader.getVectorSchemaRoot().getVector(0);
                    IntStream.range(0, column.getValueCount())
                            .forEach(row -> offsets.add((int) column.getValueAsLong(row)));
                }
            }
        }
        if (offsets.getLongCardinality() != entry.getRows()) {
            throw new IOException("The dataset's file " + path
                    + " lists another number of rows than its version says; restore it from a backup");
        }
        return offsets;
    }
}
