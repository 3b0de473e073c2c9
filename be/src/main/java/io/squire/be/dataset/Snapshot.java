package io.squire.be.dataset;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.squire.be.manifest.Manifest;
import io.squire.be.storage.Storage;
import io.squire.thrift.TField;
import io.squire.thrift.TVersionStamp;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;

/** One version of one dataset: its manifest, and a Lance handle that is known to be on that manifest. */
public record Snapshot(Manifest manifest, List<TField> schema, Dataset dataset) implements AutoCloseable {
    /** Empty if another dataset has taken the path since the manifest was read. */
    public static Optional<Snapshot> open(
            Storage storage, Manifest manifest, BufferAllocator allocator, ReadOptions.Builder options) {
        manifest.checkReadable();
        List<TField> schema = manifest.schema();
        TVersionStamp stamp = manifest.stamp();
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
        return Optional.of(new Snapshot(manifest, schema, dataset));
    }

    /** Changes whenever a field's id, name, type or nullability does. */
    public String fingerprint() {
        Hasher hasher = Hashing.sha256().newHasher();
        hash(schema, hasher);
        return hasher.hash().toString();
    }

    @Override
    public void close() {
        dataset.close();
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
