package io.squire.be.worker;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.build.Progress;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.index.IndexKind;
import io.squire.thrift.BackendService;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TRefreshRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.apache.thrift.TException;

/** Searches a scratch table after a backend's start, so that the first real searches run loaded and compiled code. */
public final class SearchWarmUp {
    private static final int ROWS = 3000;
    private static final int DIMENSION = 128;
    private static final int HITS = 10;
    /** The first of these go through Lance, and the rest find the index resident. */
    private static final int SEARCHES = 6000;

    private SearchWarmUp() {}

    /**
     * Returns how many searches it ran, and leaves nothing behind.
     *
     * @param queried whether a real query has come, which ends the warm-up
     */
    @CanIgnoreReturnValue
    public static int run(BackendService.Iface backend, Path scratch, InstantSource clock, BooleanSupplier queried)
            throws IOException, TException {
        Storage storage = new LocalStorage(scratch).child("searches.lance");
        try {
            RandomVectors.write(storage, ROWS, DIMENSION);
            TLanceIndexMutationRequest index = WarmUp.indexRequest(
                    storage, IndexKind.IVF_FLAT, "{\"num_partitions\": \"16\", \"max_iterations\": \"1\"}");
            if (queried.getAsBoolean()) {
                return 0;
            }
            TLanceIndexMutationResult built =
                    new WorkerTasks(clock, Optional.empty(), () -> true).mutate(index, new Progress(WarmUp.NAME));
            checkState(built.isSetCommitted_version(), "No index was built: %s", built);
            TLocation table = new TLocation(storage.uri());
            String fingerprint = backend.lance_describe(new TDescribeRequest(table).setWith_indexes(true))
                    .getSchema_fingerprint();
            SplittableRandom random = new SplittableRandom(1);
            int searches = 0;
            for (; searches < SEARCHES && !queried.getAsBoolean(); searches++) {
                TScanRequest request = new TScanRequest(
                                WarmUp.NAME,
                                clock.millis() + Duration.ofMinutes(1).toMillis(),
                                table,
                                fingerprint,
                                List.of(new TColumnRef(List.of(WarmUp.NAME)), new TColumnRef(List.of("_distance"))))
                        .setSearch(search(random))
                        .setArrow(true);
                TScanPage page = backend.lance_scan_open(request);
                checkState(page.getRow_count() == HITS, "A search failed: %s", page.getStatus());
            }
            return searches;
        } finally {
            backend.lance_refresh(new TRefreshRequest(storage.uri()));
            storage.delete("");
        }
    }

    private static TVectorSearch search(SplittableRandom random) {
        ByteBuffer query = ByteBuffer.allocate(DIMENSION * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        random.doubles(DIMENSION, -0.5, 0.5).forEach(number -> query.putFloat((float) number));
        return new TVectorSearch(new TColumnRef(List.of(WarmUp.NAME)), HITS, 0, "l2", true, true, query.flip())
                .setMetric_of_index(true);
    }
}
