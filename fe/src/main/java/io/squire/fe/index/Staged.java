package io.squire.fe.index;

import com.google.common.collect.ImmutableSet;
import io.squire.fe.state.Built;
import io.squire.fe.state.Tuning;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TNeighbours;
import io.squire.thrift.TVersionStamp;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a commit starts from.
 *
 * @param segments empty if the commit call is to build by itself, or to drop
 * @param latest the newest version known to exist
 * @param backends those that took part, and so are known to have the calls
 * @param overtaken whether a compaction has taken away fragments that the segments cover
 * @param neighbours what the backends have found for tuning
 */
record Staged(
        List<TIndexSegment> segments,
        TVersionStamp latest,
        Set<String> backends,
        boolean overtaken,
        List<TNeighbours> neighbours) {
    /** Each takes some 200 kB of the request to tune, which reads the fragments of any others again. */
    private static final int MOST_NEIGHBOUR_LISTS = 64;

    static Staged nothing(TVersionStamp admitted) {
        return new Staged(List.of(), admitted, Set.of(), false, List.of());
    }

    /** What the commit adds. Without segments the commit call builds the index whole. */
    Built built(Decision.Mutate decision, @Nullable Tuning tuning) {
        Decision.Build build = decision.build().orElseThrow();
        String format =
                segments.stream().findFirst().map(TIndexSegment::getFormat).orElse("");
        return build.extension()
                .filter(extension -> !segments.isEmpty())
                .map(Decision.Extension::earlier)
                .map(old -> new Built(
                        build.definition(),
                        old.resolved(),
                        format,
                        old.trainedRows(),
                        false,
                        old.tuning(),
                        work(build.extension().orElseThrow())))
                .orElseGet(() -> new Built(
                        build.definition(),
                        build.spec(),
                        format,
                        decision.admitted().getRow_count(),
                        true,
                        tuning,
                        work(decision.admitted().getRow_count(), build.reason())));
    }

    private String work(long rows, String reason) {
        return leftOut() == 0
                ? "Indexed all " + rows + " rows" + reason
                : "Indexed " + (rows - leftOut()) + " of " + rows + " rows" + reason + leftOutClause();
    }

    private String work(Decision.Extension extension) {
        long rows = extension.fragments().stream()
                .mapToLong(TFragmentEntry::getRows)
                .sum();
        long read = segments.size() == 1 && segments.get(0).isSetRead_rows()
                ? segments.get(0).getRead_rows()
                : rows;
        return (leftOut() == 0 ? "Indexed " : "Read ") + read + " rows"
                + (read < rows ? ", and reused the entries of " + (rows - read) : "")
                + (leftOut() == 0 ? "" : leftOutClause());
    }

    private String leftOutClause() {
        return "; " + leftOut() + " have no usable vector (NULL, not finite, or zero under cosine) and are left out";
    }

    private long leftOut() {
        return segments.stream().mapToLong(TIndexSegment::getLeft_out_rows).sum();
    }

    Staged plus(String backend, TLanceIndexStageResult more) {
        boolean newer = more.isSetLatest() && more.getLatest().getVersion() > latest.getVersion();
        return new Staged(
                Stream.concat(segments.stream(), more.getSegments().stream())
                        .sorted(Comparator.comparing(segment ->
                                segment.getFragment_ids().stream().findFirst().orElse(0)))
                        .toList(),
                newer ? more.getLatest() : latest,
                ImmutableSet.<String>builder().addAll(backends).add(backend).build(),
                overtaken || more.isOvertaken(),
                Stream.concat(neighbours.stream(), Stream.ofNullable(more.getNeighbours()))
                        .limit(MOST_NEIGHBOUR_LISTS)
                        .toList());
    }
}
