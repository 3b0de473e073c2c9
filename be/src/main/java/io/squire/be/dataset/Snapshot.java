package io.squire.be.dataset;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.storage.Storage;
import io.squire.thrift.TField;
import io.squire.thrift.TVersionStamp;
import java.io.Closeable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;

/** One version of one dataset: its manifest, and a Lance handle that is known to be on that manifest. One thread's at a time. */
public final class Snapshot implements Closeable {
    private final Facts facts;
    private final Dataset dataset;
    private final Consumer<Dataset> release;
    private boolean closed;

    /** What never changes about a version, worked out once for all of its handles. Thread-safe. */
    static final class Facts {
        private static final long UNCOUNTED = -1;

        final TVersionStamp stamp;
        private final Storage storage;
        private final Manifest manifest;
        private final List<TField> schema;
        private final String fingerprint;
        private final Supplier<List<IndexEntry>> indexes;
        private final Map<String, IndexDetails> details = new ConcurrentHashMap<>();
        private final Map<String, Coverage> coverage = new ConcurrentHashMap<>();
        private volatile long rows = UNCOUNTED;

        Facts(Storage storage, Manifest manifest) {
            manifest.checkReadable();
            this.storage = storage;
            this.manifest = manifest;
            this.stamp = manifest.stamp();
            this.schema = manifest.schema();
            this.indexes = Suppliers.memoize(manifest::indexes);
            Hasher hasher = Hashing.sha256().newHasher();
            hash(schema, hasher);
            this.fingerprint = hasher.hash().toString();
        }

        /** Empty if another dataset has taken the path since the manifest was read. */
        Optional<Dataset> open(BufferAllocator allocator, ReadOptions.Builder options) {
            Dataset dataset = Dataset.open()
                    .allocator(allocator)
                    .uri(storage.uri())
                    .readOptions(options.setVersion(stamp.getVersion())
                            .setStorageOptions(storage.options())
                            .build())
                    .build();
            if (!dataset.getVersion()
                    .getDataTime()
                    .toInstant()
                    .equals(Instant.EPOCH.plusNanos(stamp.getTimestamp_nanos()))) {
                dataset.close();
                return Optional.empty();
            }
            return Optional.of(dataset);
        }
    }

    Snapshot(Facts facts, Dataset dataset, Consumer<Dataset> release) {
        this.facts = facts;
        this.dataset = dataset;
        this.release = release;
    }

    /** Empty if another dataset has taken the path since the manifest was read. */
    public static Optional<Snapshot> open(
            Storage storage, Manifest manifest, BufferAllocator allocator, ReadOptions.Builder options) {
        Facts facts = new Facts(storage, manifest);
        return facts.open(allocator, options).map(dataset -> new Snapshot(facts, dataset, Dataset::close));
    }

    /** The dataset's directory, or that of its branch. */
    public Storage storage() {
        return facts.storage;
    }

    public Manifest manifest() {
        return facts.manifest;
    }

    public List<TField> schema() {
        return facts.schema;
    }

    public Dataset dataset() {
        return dataset;
    }

    /** Changes whenever a field's id, name, type or nullability does. */
    public String fingerprint() {
        return facts.fingerprint;
    }

    public long rows() {
        if (facts.rows == Facts.UNCOUNTED) {
            facts.rows = dataset.countRows();
        }
        return facts.rows;
    }

    /** Their names, in the order in which Lance considers them. */
    public List<String> indexesOn(int fieldId) {
        return facts.indexes.get().stream()
                .filter(index -> index.fieldIds().contains(fieldId))
                .map(IndexEntry::name)
                .distinct()
                .toList();
    }

    public IndexDetails index(String name) {
        IndexDetails details = facts.details.get(name);
        if (details == null) {
            details = IndexDetails.of(this, name);
            // A failure to read them may pass.
            if (details.type().isPresent()) {
                facts.details.put(name, details);
            }
        }
        return details;
    }

    public Coverage coverage(String index) {
        return facts.coverage.computeIfAbsent(index, name -> Coverage.of(this, name));
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            release.accept(dataset);
        }
    }

    private static void hash(List<TField> fields, Hasher hasher) {
        hasher.putInt(fields.size());
        for (TField field : fields) {
            hasher.putInt(field.getId()).putBoolean(field.isNullable()).putInt(field.getDimension());
            for (String text : List.of(field.getName(), field.getSql_type(), field.getNative_type())) {
                hasher.putInt(text.length()).putUnencodedChars(text);
            }
            hash(field.isSetChildren() ? field.getChildren() : List.of(), hasher);
        }
    }
}
