package io.squire.be.check;

import com.google.common.io.Closer;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.StagedSegments;
import io.squire.be.storage.Storage;
import io.squire.thrift.TIndexSegment;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.Transaction;
import org.lance.operation.CreateIndex;

/** A shallow clone whose only index is a staged one, so that the index can be searched before its commit. */
final class Rehearsal implements Closeable {
    private final Closer resources = Closer.create();
    private final Dataset dataset;

    Rehearsal(Snapshot snapshot, List<TIndexSegment> segments) throws IOException {
        Storage storage = snapshot.storage();
        // Under a segment's own directory, it is discarded with a killed job.
        Storage scratch = storage.workspace(IndexEntry.directory(segments.get(0).getUuid()) + "/clone");
        resources.register(() -> scratch.delete(""));
        try {
            for (TIndexSegment segment : segments) {
                scratch.copyFrom(storage, IndexEntry.directory(segment.getUuid()));
            }
            try (Dataset clone = snapshot.dataset()
                            .shallowClone(
                                    scratch.lanceUri(),
                                    Ref.ofMain(snapshot.manifest().stamp().getVersion()),
                                    storage.options());
                    Transaction swap = new Transaction.Builder()
                            .readVersion(clone.version())
                            .operation(CreateIndex.builder()
                                    .withNewIndices(segments.stream()
                                            .map(segment -> StagedSegments.entry(segment, "staged")
                                                    .build())
                                            .toList())
                                    .withRemovedIndices(clone.getIndexes())
                                    .build())
                            .build()) {
                dataset = new CommitBuilder(clone)
                        .writeParams(storage.options())
                        .useStableRowIds(clone.hasStableRowIds())
                        .skipAutoCleanup(true)
                        .execute(swap);
            }
        } catch (IOException | RuntimeException e) {
            resources.close();
            throw e;
        }
        resources.register(dataset);
    }

    Dataset dataset() {
        return dataset;
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
