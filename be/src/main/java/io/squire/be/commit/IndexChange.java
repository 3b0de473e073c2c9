package io.squire.be.commit;

import io.squire.thrift.TIndexSegment;
import java.util.List;
import java.util.Optional;

/**
 * One transaction on a dataset's indexes. A seal adds and removes nothing.
 *
 * @param readVersion the version that the change was planned on
 * @param onto the version that it must directly follow
 * @param indexName the name of the added segments, in its stored spelling
 * @param sealed the invocation that this change seals
 */
public record IndexChange(
        String transactionId,
        long readVersion,
        long onto,
        String indexName,
        List<TIndexSegment> added,
        List<VersionSummary.Segment> removed,
        Optional<String> sealed)
        implements Transaction {}
