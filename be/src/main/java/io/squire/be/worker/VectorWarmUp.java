package io.squire.be.worker;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.build.Progress;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import io.squire.common.index.IndexKind;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.lance.Dataset;

/** Builds and tunes an index of random vectors while a worker is idle, so that its first real one runs compiled code. */
final class VectorWarmUp {
    /** A worker that is used at once has better things to do. */
    private static final Duration QUIET = Duration.ofSeconds(2);

    private static final String NAME = "warm_up";
    private static final int ROWS = 30_000;
    private static final int DIMENSION = 100;
    private static final ImmutableList<String> METRICS = ImmutableList.of("l2", "cosine", "dot", "l2");

    private VectorWarmUp() {}

    /** Takes a thread of its own, so that no order waits for it, and begins no round while one is being carried out. */
    static void run(Path scratch, InstantSource clock, BooleanSupplier busy) {
        try {
            Uninterruptibles.sleepUninterruptibly(QUIET);
            for (String metric : METRICS) {
                while (busy.getAsBoolean()) {
                    Uninterruptibles.sleepUninterruptibly(QUIET);
                }
                round(scratch, clock, metric);
            }
        } catch (IOException | RuntimeException e) {
            System.err.println("The warm-up ended early: " + Messages.of(e));
        }
    }

    /** Gives the result of the tuning. */
    @CanIgnoreReturnValue
    static TLanceIndexStageResult round(Path scratch, InstantSource clock, String metric) throws IOException {
        Storage storage = new LocalStorage(scratch).child("vectors.lance");
        try {
            write(storage);
            Manifest version = new Versions(storage).latest();
            TLanceIndexMutationRequest request = new TLanceIndexMutationRequest(
                            NAME,
                            0,
                            Long.MAX_VALUE,
                            TLanceIndexMutationType.CREATE,
                            NAME,
                            NAME,
                            IndexKind.IVF_PQ.name(),
                            storage.uri(),
                            1)
                    .setSchema_contract_json(
                            SchemaContract.of(version.schema().get(0)).toJson())
                    .setProperties_json("{\"metric\": \"" + metric + "\", \"max_iterations\": \"6\"}")
                    .setSegment_uuid(UUID.randomUUID().toString());
            WorkerTasks tasks = new WorkerTasks(clock, Optional.empty(), () -> false);
            TLanceIndexStageResult staged = tasks.stage(new TLanceIndexStageRequest(request), new Progress(NAME));
            return staged.isSetSegments()
                    ? tasks.stage(
                            new TLanceIndexStageRequest(request.setStaged_segments(staged.getSegments()))
                                    .setTarget_recall(0.5),
                            new Progress(NAME))
                    : staged;
        } finally {
            storage.delete("");
        }
    }

    private static void write(Storage storage) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                FixedSizeListVector column = FixedSizeListVector.empty(NAME, DIMENSION, allocator)) {
            Float4Vector numbers = column.<Float4Vector>addOrGetVector(
                            FieldType.nullable(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)))
                    .getVector();
            for (int row = 0; row < ROWS; row++) {
                for (int at = column.startNewValue(row), end = at + DIMENSION; at < end; at++) {
                    numbers.setSafe(at, random.nextFloat() - 0.5f);
                }
            }
            column.setValueCount(ROWS);
            try (ArrowStreamWriter writer = new ArrowStreamWriter(VectorSchemaRoot.of(column), null, stream)) {
                writer.writeBatch();
            }
            Dataset.write()
                    .allocator(allocator)
                    .reader(new ArrowStreamReader(new ByteArrayInputStream(stream.toByteArray()), allocator))
                    .uri(storage.uri())
                    .execute()
                    .close();
        }
    }
}
