package io.squire.be.commit;

import io.squire.be.manifest.Manifest;
import io.squire.be.proto.TransactionPb;
import io.squire.thrift.TVersionStamp;
import java.time.Instant;
import java.util.function.Function;

/**
 * A version that changes nothing. Its transaction conflicts with the writes of handles that have an older view of the
 * table, which then start again from the latest version or fail.
 *
 * @param operation makes the transaction for the version that the guard follows
 */
public record Guard(
        String invocationId,
        Instant deadline,
        TVersionStamp admitted,
        Function<Manifest, TransactionPb.Builder> operation)
        implements Intent {}
