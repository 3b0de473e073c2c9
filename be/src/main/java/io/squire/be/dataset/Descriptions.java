package io.squire.be.dataset;

import com.google.common.base.Strings;
import io.squire.be.lance.IndexDetails;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.proto.ColumnPb;
import io.squire.common.Statuses;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TSegmentEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Answers {@code lance_describe}. */
public final class Descriptions {
    private Descriptions() {}

    public static TDescribeResult of(Snapshot snapshot, boolean withIndexes) {
        TDescribeResult result = new TDescribeResult(Statuses.ok())
                .setStamp(snapshot.manifest().stamp())
                .setFields(snapshot.schema())
                .setPrimary_key(snapshot.manifest().body().getColumnsList().stream()
                        .filter(column -> column.getPrimaryKey() && column.getParentId() < 0)
                        .sorted(Comparator.comparingInt(ColumnPb::getPrimaryKeyPosition))
                        .map(ColumnPb::getName)
                        .toList())
                .setSchema_fingerprint(snapshot.fingerprint());
        if (withIndexes) {
            List<TFragmentEntry> fragments = snapshot.layout().fragments().stream()
                    .map(fragment -> new TFragmentEntry(fragment.id(), snapshot.rowsOf(fragment)))
                    .toList();
            result.setIndexes(indexes(snapshot))
                    .setFragments(fragments)
                    .setUnwritable(snapshot.manifest().objectionToWriting().orElse(null))
                    .setRow_count(fragments.stream()
                            .mapToLong(TFragmentEntry::getRows)
                            .sum());
        }
        return result;
    }

    private static List<TIndexEntry> indexes(Snapshot snapshot) {

        List<TIndexEntry> entries = new ArrayList<>();
        snapshot.layout().indexes().forEach(segments -> {
            String name = segments.get(0).name();
            IndexDetails details = snapshot.index(name);
            TIndexEntry entry = new TIndexEntry(
                    name,
                    segments.get(0).fieldIds(),
                    segments.stream().map(Descriptions::segment).toList(),
                    details.propertiesJson());
            details.type().ifPresent(entry::setIndex_type);
            entry.setDetails_json(details.json().isObject() ? details.json().toString() : null)
                    .setType_url(Strings.emptyToNull(
                            segments.get(0).message().getDetails().getType()));
            entries.add(entry);
        });
        return entries;
    }

    private static TSegmentEntry segment(IndexEntry segment) {
        TSegmentEntry entry = new TSegmentEntry(segment.uuid(), segment.datasetVersion());
        long created = segment.message().getCreatedMs();
        return created > 0 ? entry.setCreated_ms(created) : entry;
    }
}
