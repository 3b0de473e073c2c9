package io.squire.fe.query;

import io.squire.common.index.FieldPath;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TSegmentEntry;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The indexed columns of one snapshot, and its {@code lance_index_entries}. */
public final class IndexListings {
    static final String ENTRIES = "lance_index_entries";

    private static final int MAX_ENTRIES = 16_384;

    /** One column of one index; positions start at 1. */
    public record Key(TIndexEntry index, int position, String column) {
        public String type() {
            return index.isSetIndex_type() ? index.getIndex_type() : "UNKNOWN";
        }
    }

    private record Segment(String index, TSegmentEntry entry) {}

    private IndexListings() {}

    public static List<Key> keys(TableSnapshot table) {
        return table.indexes().stream()
                .sorted(Comparator.comparing(TIndexEntry::getName))
                .flatMap(index -> IntStream.range(0, index.getField_idsSize())
                        .mapToObj(i -> new Key(
                                index,
                                i + 1,
                                column(table, index, index.getField_ids().get(i)))))
                .toList();
    }

    static Listing entries(TableSnapshot table) {
        List<Segment> segments = table.indexes().stream()
                .flatMap(index -> index.getSegments().stream().map(entry -> new Segment(index.getName(), entry)))
                .sorted(Comparator.comparing(Segment::index)
                        .thenComparing(segment -> segment.entry().getUuid()))
                .toList();
        if (segments.size() > MAX_ENTRIES) {
            throw SqlException.generic(
                    ENTRIES + ": " + table.name() + " has more than " + MAX_ENTRIES + " index entries; use SHOW INDEX");
        }
        return Listing.of(
                segments,
                List.of(
                        Field.text("CatalogName", segment -> table.name().catalog()),
                        Field.text("DatabaseName", segment -> table.name().database()),
                        Field.text("TableName", segment -> table.name().table()),
                        Field.text("IndexName", Segment::index),
                        Field.text("IndexUuid", segment -> segment.entry().getUuid()),
                        Field.number(
                                "DatasetVersion", segment -> segment.entry().getDataset_version())));
    }

    private static String column(TableSnapshot table, TIndexEntry index, int fieldId) {
        return FieldPath.byId(table.fields(), fieldId)
                .map(FieldPath::dotted)
                .orElseThrow(() -> SqlException.generic("Index '" + index.getName() + "' is on a column that "
                        + table.name() + " no longer has (field " + fieldId + "); remove it with DROP INDEX"));
    }
}
