package io.squire.be.table;

import io.squire.thrift.TRemoval;
import io.squire.thrift.TVacuumReport;
import java.util.HashMap;

/** Counts what one run of a vacuum removes, by the columns of VACUUM's result. A dry run also lists it. */
final class Removals {
    private static final int MAX_LISTED = 100_000;

    private final TVacuumReport report = new TVacuumReport(new HashMap<>());
    private final boolean listed;

    Removals(boolean listed) {
        this.listed = listed;
    }

    void add(String path, long bytes) {
        if (listed && report.getRemovalsSize() < MAX_LISTED) {
            report.addToRemovals(new TRemoval(path, bytes));
        }
        report.getCounts().merge("bytes_removed", bytes, Long::sum);
    }

    void count(String column) {
        report.getCounts().merge(column, 1L, Long::sum);
    }

    void countVersion(long version) {
        count("old_versions");
        report.setOldest_version(report.isSetOldest_version() ? Math.min(version, report.getOldest_version()) : version)
                .setNewest_version(Math.max(version, report.getNewest_version()));
    }

    /** A sentence about something that stays, with the reason. */
    void note(String sentence) {
        report.addToLeft_alone(sentence);
    }

    TVacuumReport report() {
        return report;
    }
}
