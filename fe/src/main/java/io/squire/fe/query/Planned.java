package io.squire.fe.query;

import io.squire.fe.backend.Delivery;
import io.squire.thrift.TRead;
import io.squire.thrift.TScanPage;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * A query that is ready for a backend.
 *
 * @param opening given the scan's id, gets the first page
 * @param sortsInLance whether the engine, which spills, can take over if the sort or the facet does not fit in memory
 * @param subject how a failure begins
 * @param warnings complete once it has run
 */
record Planned(
        TRead request,
        Function<String, Delivery.Answered<TScanPage>> opening,
        List<ScanPlan.Output> outputs,
        boolean keepsRows,
        boolean sortsInLance,
        String subject,
        Collection<String> warnings) {}
