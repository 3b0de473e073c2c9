package io.squire.be.dataset;

import io.squire.be.manifest.FragmentEntry;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.lance.index.IndexCriteria;

/** The fragments of a table that an index covers, and the others. */
public record Coverage(List<Integer> covered, List<Integer> missing) {
    static Coverage of(Snapshot snapshot, String index) {
        Set<Integer> indexed =
                snapshot
                        .dataset()
                        .describeIndices(
                                new IndexCriteria.Builder().hasName(index).build())
                        .stream()
                        .flatMap(description -> description.getSegments().stream())
                        .flatMap(segment -> segment.fragments().orElse(List.of()).stream())
                        .collect(Collectors.toSet());
        List<Integer> all =
                snapshot.manifest().fragments().stream().map(FragmentEntry::id).toList();
        return new Coverage(
                all.stream().filter(indexed::contains).toList(),
                all.stream().filter(id -> !indexed.contains(id)).toList());
    }
}
