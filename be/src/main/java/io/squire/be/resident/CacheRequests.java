package io.squire.be.resident;

import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.resident.CacheRequest.Item;
import io.squire.be.resident.CacheRequest.Use;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.segment.UnknownFormatException;
import io.squire.be.segment.VectorFiles;
import io.squire.be.text.TextSettings;
import io.squire.be.train.Metric;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Works out, once for each version, what a search needs resident. A request is empty if its column cannot be held. */
final class CacheRequests {
    private CacheRequests() {}

    record OfIndex(CacheRequest request, Space space) {}

    private record ColumnKey(String uri, TVersionStamp stamp, List<String> column, Share share)
            implements DerivedCache.Key<Optional<CacheRequest>> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, column, share);
        }
    }

    private record FilterKey(String uri, TVersionStamp stamp, List<String> column)
            implements DerivedCache.Key<Optional<CacheRequest>> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, column);
        }
    }

    private record IndexKey(String uri, TVersionStamp stamp, String index, Share share)
            implements DerivedCache.Key<Optional<OfIndex>> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, index, share);
        }
    }

    private record TextKey(String uri, TVersionStamp stamp, List<String> column, String index, TextSettings settings)
            implements DerivedCache.Key<Optional<CacheRequest>> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, column, index, settings);
        }
    }

    private record SpaceKey(String uri, String segment) implements DerivedCache.Key<Space> {}

    /** Makes a request for a column as another version has it. */
    private interface ForColumn {
        Optional<CacheRequest> of(Snapshot snapshot, FieldPath column) throws IOException;
    }

    static Optional<CacheRequest> ofColumn(Snapshot snapshot, FieldPath column, Share share) throws IOException {
        return snapshot.derived()
                .get(
                        new ColumnKey(
                                snapshot.storage().uri(), snapshot.layout().stamp(), column.names(), share),
                        () -> request(
                                snapshot,
                                column,
                                ResidentColumn.varies(column.leaf()) ? Use.WIDE_COLUMN : Use.NARROW_COLUMN,
                                "",
                                items -> snapshot.layout().fragments().stream()
                                        .filter(fragment -> share.holds(fragment.id()))
                                        .map(items::values)
                                        .toList(),
                                (later, same) -> ofColumn(later, same, share)),
                        request -> weight(snapshot));
    }

    /** Each fragment has two items: its values, then their order. */
    static Optional<CacheRequest> ofFilter(Snapshot snapshot, FieldPath column) throws IOException {
        return snapshot.derived()
                .get(
                        new FilterKey(
                                snapshot.storage().uri(), snapshot.layout().stamp(), column.names()),
                        () -> request(
                                snapshot,
                                column,
                                Use.FILTER,
                                "",
                                items -> snapshot.layout().fragments().stream()
                                        .map(items::values)
                                        .flatMap(values -> Stream.of(values, Items.order(values)))
                                        .toList(),
                                CacheRequests::ofFilter),
                        request -> weight(snapshot));
    }

    static Optional<CacheRequest> ofText(
            Snapshot snapshot, Optional<IndexEligibility> index, FieldPath column, TextSettings settings)
            throws IOException {
        String name = index.map(IndexEligibility::name).orElse("");
        return snapshot.derived()
                .get(
                        new TextKey(
                                snapshot.storage().uri(), snapshot.layout().stamp(), column.names(), name, settings),
                        () -> request(
                                snapshot,
                                column,
                                Use.TEXT_SEARCH,
                                name,
                                items -> items.terms(
                                        settings,
                                        index.map(IndexEligibility::covered).orElseGet(RoaringBitmap::new)),
                                (later, same) -> {
                                    Optional<IndexEligibility> now = named(later, name);
                                    return now.isEmpty() && !name.isEmpty()
                                            ? Optional.empty()
                                            : ofText(later, now, same, settings);
                                }),
                        request -> weight(snapshot));
    }

    /** Only an index's centroids are used, so it does not matter whether Lance 7 reads its codes rightly. */
    static Optional<OfIndex> ofIndex(Snapshot snapshot, IndexEligibility index, FieldPath column, Share share)
            throws IOException {
        if (!(index.format() instanceof SegmentFormat.Vector)
                || index.corruption().isPresent()) {
            return Optional.empty();
        }
        return snapshot.derived()
                .get(
                        new IndexKey(snapshot.storage().uri(), snapshot.layout().stamp(), index.name(), share),
                        () -> newOfIndex(snapshot, index, column, share),
                        request -> weight(snapshot));
    }

    private static Optional<OfIndex> newOfIndex(
            Snapshot snapshot, IndexEligibility index, FieldPath column, Share share) throws IOException {
        if (!ResidentColumn.isOfFloats(column.leaf())
                || column.leaf().getDimension() > Space.MAX_DIMENSION
                || index.covered().isEmpty()) {
            return Optional.empty();
        }
        Space space;
        try {
            space = space(snapshot, index);
        } catch (UnknownFormatException | UncheckedIOException e) {
            return Optional.empty();
        }
        if (space.dimension() != column.leaf().getDimension()
                || !(IntStream.range(0, space.centroids.count())
                                .mapToDouble(space.centroids::squaredLength)
                                .sum()
                        <= Space.MAX_SQUARES)
                || snapshot.layout().fragments().stream()
                        .anyMatch(fragment -> Codes.bytes(fragment.physicalRows(), space) > Integer.MAX_VALUE)) {
            return Optional.empty();
        }
        String name = index.name();
        return request(
                        snapshot,
                        column,
                        Use.VECTOR_SEARCH,
                        name,
                        items -> items.vectors(space, index.covered(), share),
                        (later, same) -> {
                            Optional<IndexEligibility> now = named(later, name)
                                    .filter(found ->
                                            found.column(later.layout()).equals(Optional.of(same)));
                            return now.isEmpty()
                                    ? Optional.empty()
                                    : ofIndex(later, now.get(), same, share).map(OfIndex::request);
                        })
                .map(request -> new OfIndex(request, space));
    }

    private static Optional<CacheRequest> request(
            Snapshot snapshot,
            FieldPath column,
            Use use,
            String index,
            Function<Items, List<Item>> wanted,
            ForColumn again)
            throws IOException {
        Items items = new Items(snapshot, column);
        if (!items.canBeHeld()) {
            return Optional.empty();
        }
        return Optional.of(new CacheRequest(
                new CacheRequest.Subject(snapshot.storage().uri(), column.dotted(), use, index),
                snapshot.layout().stamp().getTimestamp_nanos(),
                wanted.apply(items),
                later -> {
                    Optional<FieldPath> same = FieldPath.byId(
                                    later.schema(), column.leaf().getId())
                            .filter(column::equals);
                    return same.isEmpty() ? Optional.empty() : again.of(later, same.get());
                }));
    }

    private static Optional<IndexEligibility> named(Snapshot snapshot, String index) throws IOException {
        return snapshot.eligibility(segment -> segment.name().equals(index)).stream()
                .findFirst();
    }

    private static Space space(Snapshot snapshot, IndexEligibility index) throws IOException {
        IndexEntry segment = index.segments().get(0);
        return snapshot.derived()
                .get(
                        new SpaceKey(snapshot.storage().uri(), segment.uuid()),
                        () -> new Space(
                                new VectorFiles(
                                                SegmentFormats.home(snapshot.storage(), snapshot.manifest(), segment)
                                                        .orElseThrow(),
                                                segment.uuid())
                                        .centroids(),
                                Metric.named(index.vectorFormat().metric())),
                        space -> 2L * Float.BYTES * space.centroids.values().length);
    }

    private static long weight(Snapshot snapshot) {
        return 768L * snapshot.layout().fragments().size();
    }
}
