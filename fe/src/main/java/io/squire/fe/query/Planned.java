package io.squire.fe.query;

import io.squire.fe.backend.BackendCall;
import io.squire.thrift.TScanPage;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * A query that is ready for a backend.
 *
 * @param affinity queries with equal text go to the same backend
 * @param opening given the scan's id
 * @param subject how a failure begins
 * @param warnings complete once it has run
 */
record Planned(
        String affinity,
        Function<String, BackendCall<TScanPage>> opening,
        List<ScanPlan.Output> outputs,
        boolean keepsRows,
        String subject,
        Collection<String> warnings) {}
