package io.squire.regression.twin;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What came of one seed.
 *
 * @param policyCommits the jobs that a policy committed while the handles wrote
 */
record History(
        long seed,
        List<String> steps,
        List<Fault> faults,
        long questions,
        long policyCommits,
        Writes squire,
        Writes lanceDb) {
    /** @param own whether LanceDB has it without Squire too */
    record Fault(String kind, String detail, boolean own) {}

    /** @param refused those that succeeded only after their handle had gone to the latest version */
    record Writes(long writes, long refused) {}

    boolean failed() {
        return faults.stream().anyMatch(fault -> !fault.own());
    }

    String story() {
        return Stream.concat(
                        steps.stream(),
                        faults.stream()
                                .filter(fault -> !fault.own())
                                .limit(5)
                                .map(fault -> "FAULT in " + fault.kind() + ": " + fault.detail()))
                .collect(Collectors.joining("\n  ", "Seed " + seed + "\n  ", "\n"));
    }
}
