package io.squire.be.dataset;

import io.squire.be.manifest.FragmentEntry;
import io.squire.common.Statuses;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TSegmentEntry;
import java.util.ArrayList;
import java.util.List;
import org.lance.Fragment;
import org.lance.FragmentMetadata;

/** Answers {@code lance_describe}. */
public final class Descriptions {
    private Descriptions() {}

    public static TDescribeResult of(Snapshot snapshot, boolean withIndexes) {
        TDescribeResult result = new TDescribeResult(Statuses.ok())
                .setStamp(snapshot.manifest().stamp())
                .setFields(snapshot.schema())
                .setSchema_fingerprint(snapshot.fingerprint());
        if (withIndexes) {
            List<TFragmentEntry> fragments = fragments(snapshot);
            result.setIndexes(indexes(snapshot))
                    .setFragments(fragments)
                    .setUnwritable(snapshot.manifest().objectionToWriting().orElse(null))
                    .setRow_count(fragments.stream()
                            .mapToLong(TFragmentEntry::getRows)
                            .sum());
        }
        return result;
    }

    private static List<TFragmentEntry> fragments(Snapshot snapshot) {
        List<TFragmentEntry> entries = new ArrayList<>();
        for (FragmentEntry fragment : snapshot.layout().fragments()) {
            long rows = fragment.rows().isPresent() ? fragment.rows().getAsLong() : countRows(snapshot, fragment.id());
            entries.add(new TFragmentEntry(fragment.id(), rows));
        }
        return entries;
    }

    /** Counting needs only the id. Asking Lance for the metadata of a fragment this old would abort the process. */
    private static long countRows(Snapshot snapshot, int id) {
        return new Fragment(snapshot.unindexed(), new FragmentMetadata(id, List.of(), 0L, null, null)).countRows();
    }

    private static List<TIndexEntry> indexes(Snapshot snapshot) {

        List<TIndexEntry> entries = new ArrayList<>();
        snapshot.layout().indexes().forEach(segments -> {
            String name = segments.get(0).name();
            IndexDetails details = snapshot.index(name);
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
