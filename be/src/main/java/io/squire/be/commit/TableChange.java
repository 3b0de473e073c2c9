package io.squire.be.commit;

import io.squire.thrift.TRewrite;
import java.util.List;

/**
 * One transaction on fragments and on any number of indexes.
 *
 * @param reserved how many fragment ids it takes, if it does nothing else
 */
public record TableChange(
        String transactionId,
        long readVersion,
        long onto,
        int reserved,
        List<TRewrite> rewrites,
        List<IndexChange> indexes)
        implements Transaction {}
