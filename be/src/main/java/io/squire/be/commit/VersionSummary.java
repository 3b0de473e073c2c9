package io.squire.be.commit;

import io.squire.common.index.IndexName;
import io.squire.thrift.TField;
import io.squire.thrift.TVersionStamp;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One version of a dataset.
 *
 * @param segments the index segments that the version holds
 * @param origin the transaction that made it
 */
public record VersionSummary(TVersionStamp stamp, List<TField> schema, List<Segment> segments, Origin origin) {
    public long number() {
        return stamp.getVersion();
    }

    /** The segments whose name is this one, ignoring case. */
    public List<Segment> segmentsNamed(String name) {
        return segments.stream()
                .filter(segment -> IndexName.normalise(segment.name()).equals(IndexName.normalise(name)))
                .toList();
    }

    public record Segment(String uuid, String name, List<Integer> fieldIds) {}

    /**
     * A transaction.
     *
     * @param sealed the invocation that it seals, if it is a seal
     * @param indexNames the indexes that it creates, replaces or drops
     */
    public record Origin(String transactionId, Optional<String> sealed, Reach reach, Set<String> indexNames) {}

    /** How far a transaction's effect goes. */
    public enum Reach {
        /** An append, delete, update, seal or index change: it leaves alone the indexes that it does not name. */
        CONTAINED,
        /** A compaction, a change of columns, or something unknown: it may move rows and remap or remove indexes. */
        RESHAPES,
        /** An overwrite or a restore. */
        REPLACES
    }
}
