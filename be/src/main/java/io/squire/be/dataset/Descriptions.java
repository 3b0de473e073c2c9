package io.squire.be.dataset;

import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.common.Statuses;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TSegmentEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.lance.ipc.ScanOptions;

/** Answers {@code lance_describe}. */
public final class Descriptions {
    private Descriptions() {}

    public static TDescribeResult of(Snapshot snapshot, boolean withIndexes) throws IOException {
        TDescribeResult result = new TDescribeResult(Statuses.ok())
                .setStamp(snapshot.manifest().stamp())
                .setFields(snapshot.schema())
                .setSchema_fingerprint(snapshot.fingerprint());
        if (withIndexes) {
            List<TFragmentEntry> fragments = fragments(snapshot);
            result.setIndexes(indexes(snapshot))
                    .setFragments(fragments)
                    .setRow_count(fragments.stream()
                            .mapToLong(TFragmentEntry::getRows)
                            .sum());
        }
        return result;
    }

    private static List<TFragmentEntry> fragments(Snapshot snapshot) throws IOException {
        List<TFragmentEntry> entries = new ArrayList<>();
        for (FragmentEntry fragment : snapshot.manifest().fragments()) {
            long rows = fragment.rows().isPresent()
                    ? fragment.rows().getAsLong()
                    : Batches.count(snapshot.dataset(), new ScanOptions.Builder().fragmentIds(List.of(fragment.id())));
            entries.add(new TFragmentEntry(fragment.id(), rows));
        }
        return entries;
    }

    private static List<TIndexEntry> indexes(Snapshot snapshot) {
        Map<String, List<IndexEntry>> byName = snapshot.manifest().indexes().stream()
                .filter(segment -> !segment.isInternal())
                .collect(Collectors.groupingBy(IndexEntry::name, TreeMap::new, Collectors.toList()));
        List<TIndexEntry> entries = new ArrayList<>();
        byName.forEach((name, segments) -> {
            IndexDetails details = IndexDetails.of(snapshot, name);
            TIndexEntry entry = new TIndexEntry(
                    name,
                    segments.get(0).fieldIds(),
                    segments.stream()
                            .map(segment -> new TSegmentEntry(segment.uuid(), segment.datasetVersion()))
                            .toList(),
                    details.propertiesJson());
            details.type().ifPresent(entry::setIndex_type);
            entries.add(entry);
        });
        return entries;
    }
}
