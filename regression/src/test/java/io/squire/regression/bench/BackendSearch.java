package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import io.squire.be.exec.QueryContext;
import io.squire.be.guard.CrashLog;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Versions;
import io.squire.be.resident.Lease;
import io.squire.be.resident.Residents;
import io.squire.be.resident.SegmentCache;
import io.squire.be.search.Search;
import io.squire.be.search.WarmUps;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.index.FieldPath;
import io.squire.regression.lancedb.Timed;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TWarmUpRequest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;

/** A backend's search of one resident index in this process, from its plan to its hits: no SQL, sockets or result columns. */
final class BackendSearch implements Closeable {
    private final Closer resources = Closer.create();
    private final Snapshot snapshot;
    private final Residents residents;

    /** The table has one fragment. */
    BackendSearch(Path dataset, String index, Path scratch) throws IOException {
        Storage storage = new LocalStorage(dataset);
        snapshot = resources.register(Datasets.alone(storage, new Versions(storage).latest(), new RootAllocator()));
        SegmentCache segments = SegmentCache.in(
                Files.createTempDirectory(scratch, "segments"), Optional.empty(), InstantSource.system());
        residents = resources.register(new Residents(1L << 32, segments, 0, InstantSource.system(), CrashLog.none()));
        residents.warmUpKernel();
        try (Lease lease = residents.lease()) {
            assertThat(WarmUps.run(snapshot, new TWarmUpRequest().setIndex_name(index), lease, () -> {})
                            .getObstacle())
                    .isNull();
        }
    }

    /** Gives the places of the hits as their ids. */
    Timed time(List<TScanRequest> requests) throws IOException {
        List<Timed.Found> answers = new ArrayList<>();
        for (TScanRequest request : requests) {
            long start = System.nanoTime();
            try (Lease lease = residents.lease()) {
                long[] found = Search.of(
                                snapshot,
                                request,
                                column -> FieldPath.matching(snapshot.schema(), column.getPath())
                                        .get(0),
                                Optional.empty(),
                                QueryContext.unlimited(lease))
                        .orElseThrow()
                        .hits()
                        .addresses();
                answers.add(new Timed.Found(
                        (System.nanoTime() - start) / 1e6,
                        LongStream.of(found).mapToObj(address -> (int) address).toList()));
            }
        }
        return Timed.of(answers);
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
