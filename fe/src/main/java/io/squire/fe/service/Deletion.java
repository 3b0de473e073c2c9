package io.squire.fe.service;

import com.google.common.collect.Range;
import io.squire.thrift.TVacuumReport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a vacuum or a retention would delete now.
 *
 * @param examined how many of the tables the figures cover
 * @param range from the oldest to the newest version that goes; empty if none does, or there are several tables
 */
public record Deletion(
        Duration retention, int tables, int examined, long versions, long bytes, Optional<Range<Long>> range) {
    static Deletion of(Duration retention, TVacuumReport report) {
        return new Deletion(
                retention,
                1,
                1,
                report.getCounts().getOrDefault("old_versions", 0L),
                report.getCounts().getOrDefault("bytes_removed", 0L),
                report.isSetOldest_version()
                        ? Optional.of(Range.closed(report.getOldest_version(), report.getNewest_version()))
                        : Optional.empty());
    }

    static Deletion sum(Duration retention, int tables, List<Deletion> examined) {
        return new Deletion(
                retention,
                tables,
                examined.size(),
                examined.stream().mapToLong(Deletion::versions).sum(),
                examined.stream().mapToLong(Deletion::bytes).sum(),
                tables == 1 ? examined.stream().findFirst().flatMap(Deletion::range) : Optional.empty());
    }
}
