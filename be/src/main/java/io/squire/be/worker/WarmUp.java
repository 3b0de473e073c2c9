package io.squire.be.worker;

import io.squire.be.build.Progress;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.index.IndexKind;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TField;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexMutationType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/** Builds and commits a tiny index, so that the first real statement does not pay for loading code. */
public final class WarmUp {
    /** Of the column and the index of every scratch table. */
    static final String NAME = "warm_up";

    private WarmUp() {}

    public static Storage emptyTable(Path scratch) {
        Storage storage = new LocalStorage(scratch).child(NAME + ".lance");
        try (BufferAllocator allocator = new RootAllocator()) {
            Schema schema = new Schema(List.of(Field.nullable(NAME, new ArrowType.Int(Long.SIZE, true))));
            Dataset.write()
                    .allocator(allocator)
                    .schema(schema)
                    .uri(storage.uri())
                    .execute()
                    .close();
        }
        return storage;
    }

    /** For an index on the only column of a scratch table. */
    static TLanceIndexMutationRequest indexRequest(Storage storage, IndexKind kind, String properties)
            throws IOException {
        TField column = new Versions(storage).latest().schema().get(0);
        return new TLanceIndexMutationRequest(
                        NAME,
                        0,
                        Long.MAX_VALUE,
                        TLanceIndexMutationType.CREATE,
                        NAME,
                        NAME,
                        kind.name(),
                        storage.uri(),
                        1)
                .setSchema_contract_json(SchemaContract.of(column).toJson())
                .setProperties_json(properties)
                .setSegment_uuid(UUID.randomUUID().toString());
    }

    /** Stops early once real work is waiting. */
    static void run(Path scratch, InstantSource clock, BooleanSupplier wanted) throws IOException {
        if (wanted.getAsBoolean()) {
            return;
        }
        Storage storage = emptyTable(scratch);
        if (!wanted.getAsBoolean()) {

            TLanceIndexMutationRequest request = indexRequest(storage, IndexKind.BTREE, "{}");
            TLanceIndexMutationResult result = new WorkerTasks(clock, Optional.empty(), () -> true)
                    .mutate(
                            Frame.of(Frame.Kind.MUTATE, request).into(new TLanceIndexMutationRequest()),
                            new Progress(NAME));
            if (!result.isSetCommitted_version()) {
                System.err.println("The warm-up did not commit: " + result);
            }
        }
        storage.delete("");
    }
}
