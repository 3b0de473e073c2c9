package io.squire.regression.bench;

import com.google.common.io.Closer;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.dataset.Datasets;
import io.squire.be.dataset.Snapshot;
import io.squire.be.guard.CrashLog;
import io.squire.be.manifest.Versions;
import io.squire.be.resident.Lease;
import io.squire.be.resident.Residents;
import io.squire.be.search.Hits;
import io.squire.be.search.QueryContext;
import io.squire.be.search.Search;
import io.squire.be.search.WarmUps;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.PackedFloats;
import io.squire.regression.lancedb.Timed;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import io.squire.thrift.TWarmUpRequest;
import io.squire.thrift.TWarmUpResult;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;

/** A backend's search of a resident index in this process, without SQL, sockets or result columns. */
final class KernelAlone implements Closeable {
    private final Closer resources = Closer.create();
    private final Snapshot snapshot;
    private final Residents residents =
            resources.register(new Residents(Long.MAX_VALUE / 2, 0, InstantSource.system(), CrashLog.none()));

    KernelAlone(Path dataset) throws IOException {
        Storage storage = new LocalStorage(dataset);
        snapshot = resources.register(Datasets.alone(storage, new Versions(storage).latest(), new RootAllocator()));
        try (Lease lease = residents.lease()) {
            TWarmUpResult result = WarmUps.run(snapshot, new TWarmUpRequest().setIndex_name("i"), lease, () -> {});
            if (result.isSetObstacle()) {
                throw new IOException(result.getObstacle());
            }
        }
    }

    /** The ids are those of a corpus, which count its rows. */
    @CanIgnoreReturnValue
    Timed time(List<float[]> queries, int probes) throws IOException {
        List<Timed.Found> answers = new ArrayList<>();
        long fragmentRows = snapshot.layout().fragment(0).orElseThrow().physicalRows();
        FieldPath column =
                FieldPath.matching(snapshot.schema(), List.of(Corpus.COLUMN)).get(0);
        for (float[] query : queries) {
            TScanRequest request = new TScanRequest()
                    .setSearch(new TVectorSearch(
                                    new TColumnRef(), ExactSearch.K, 0, "l2", true, true, PackedFloats.pack(query))
                            .setNprobes(probes));
            try (Lease lease = residents.lease()) {
                Search search = Search.of(
                                snapshot, request, any -> column, Optional.empty(), QueryContext.unlimited(lease))
                        .orElseThrow();
                long start = System.nanoTime();
                Hits hits = search.hits();
                answers.add(new Timed.Found(
                        (System.nanoTime() - start) / 1e6,
                        LongStream.of(hits.addresses())
                                .mapToObj(address -> (int) ((address >>> Integer.SIZE) * fragmentRows) + (int) address)
                                .toList()));
            }
        }
        return new Timed(answers.stream().mapToDouble(Timed.Found::millis).sum() / 1000, answers);
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
