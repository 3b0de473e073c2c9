package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.Lease;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.train.Share;
import io.squire.common.Statuses;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TWarmUpRequest;
import io.squire.thrift.TWarmUpResult;
import java.io.IOException;
import java.util.Optional;

/** WARM UP INDEX. */
public final class WarmUps {
    private WarmUps() {}

    public static TWarmUpResult run(Snapshot snapshot, TWarmUpRequest request, Lease lease, Runnable check)
            throws IOException {
        IndexEligibility index = snapshot.eligibility(segment -> segment.isNamed(request.getIndex_name())).stream()
                .findFirst()
                .orElseThrow(() -> BackendException.notFound(
                        "The table has no index '" + request.getIndex_name() + "'; see SHOW INDEX"));
        TWarmUpResult result = new TWarmUpResult(Statuses.ok());
        Optional<FieldPath> column = index.column(snapshot.layout());
        if (index.corruption().isPresent() || column.isEmpty()) {
            return result.setObstacle(
                    index.corruption().or(index::ineligibility).orElse("its column is gone") + "; run BUILD INDEX");
        }
        boolean held;
        if (index.format() instanceof SegmentFormat.Vector) {
            Share share = Share.of(request.getShare());
            result.setShares(lease.sharesFor(snapshot, index, column.get()));
            held = lease.warmUp(snapshot, index, column.get(), share, check);
        } else if (index.format() instanceof SegmentFormat.Text) {
            TextIndex text = TextIndex.of(snapshot, column.get(), new TTextSearch().setScan_unindexed(true));
            held = lease.warmUp(snapshot, text.eligibility().orElseThrow(), column.get(), text.settings(), check);
        } else {
            return result.setObstacle("only vector and text indexes are kept resident");
        }
        return held
                ? result
                : result.setObstacle(
                        "it does not fit resident_memory_limit and cache_disk_limit beside the tables that are searched more, or its vectors are not of up to 4,096 float16 or float32");
    }
}
