package io.squire.fe.mutation;

import com.google.common.collect.ImmutableSet;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TVersionStamp;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a commit starts from.
 *
 * @param segments empty if the commit call is to build by itself, or to drop
 * @param latest the newest version known to exist
 * @param backends those that took part, and so are known to have the calls
 */
record Staged(List<TIndexSegment> segments, TVersionStamp latest, Set<String> backends) {
    static Staged nothing(TVersionStamp admitted) {
        return new Staged(List.of(), admitted, Set.of());
    }

    Staged plus(String backend, TLanceIndexStageResult more) {
        boolean newer = more.isSetLatest() && more.getLatest().getVersion() > latest.getVersion();
        return new Staged(
                Stream.concat(segments.stream(), more.getSegments().stream())
                        .sorted(Comparator.comparing(segment ->
                                segment.getFragment_ids().stream().findFirst().orElse(0)))
                        .toList(),
                newer ? more.getLatest() : latest,
                ImmutableSet.<String>builder().addAll(backends).add(backend).build());
    }
}
