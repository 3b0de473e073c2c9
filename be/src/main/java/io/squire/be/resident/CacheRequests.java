package io.squire.be.resident;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Floats;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.segment.UnknownFormatException;
import io.squire.be.segment.VectorFiles;
import io.squire.be.text.Analyzer;
import io.squire.be.text.TextSettings;
import io.squire.be.train.Metric;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out, once for each version, what a search needs in memory. */
final class CacheRequests {
    /** A column spares a search one read, and an index most of its time. */
    private static final double WORTH_OF_A_COLUMN = 0.25;

    /** With fewer rows for each partition, reading all of a fragment's codes is as quick. */
    private static final int LEAST_ROWS_A_PARTITION = 8;

    /** Stands in for a value whose size varies, until some have been read. */
    private static final int TYPICAL_BYTES = 256;

    /** The same for the terms of a text. */
    private static final int TYPICAL_TERM_BYTES = 1024;

    private CacheRequests() {}

    /**
     * Each fragment has two items: its vectors, then their codes.
     */
    record OfIndex(CacheRequest request, Space space) {}

    private record ColumnKey(String uri, TVersionStamp stamp, List<String> column, Share share)
            implements DerivedCache.Key<Optional<CacheRequest>> {}

    private record IndexKey(String uri, TVersionStamp stamp, String index, Share share)
            implements DerivedCache.Key<Optional<OfIndex>> {}

    private record TextKey(String uri, TVersionStamp stamp, String index, TextSettings settings)
            implements DerivedCache.Key<Optional<CacheRequest>> {}

    private record SpaceKey(String uri, String segment) implements DerivedCache.Key<Space> {}

    /** Empty for a column that cannot be held. */
    static Optional<CacheRequest> ofColumn(Snapshot snapshot, FieldPath column, Share share) throws IOException {
        String uri = snapshot.storage().uri();
        return snapshot.derived()
                .get(
                        new ColumnKey(uri, snapshot.layout().stamp(), column.names(), share),
                        () -> canHold(snapshot, column)
                                ? Optional.of(new CacheRequest(
                                        new CacheRequest.Subject(uri, column.dotted(), ""),
                                        committedNs(snapshot),
                                        WORTH_OF_A_COLUMN,
                                        fragments(snapshot, share)
                                                .map(fragment -> columnItem(snapshot, fragment, column))
                                                .toList()))
                                : Optional.empty(),
                        request -> weight(snapshot));
    }

    /** Terms live on the heap, and count for so much of the budget that they take at most a quarter of that. */
    static Optional<CacheRequest> ofText(
            Snapshot snapshot, IndexEligibility index, FieldPath column, TextSettings settings, long budget)
            throws IOException {
        String uri = snapshot.storage().uri();
        double charge = Math.max(1, 4.0 * budget / Runtime.getRuntime().maxMemory());
        return snapshot.derived()
                .get(
                        new TextKey(uri, snapshot.layout().stamp(), index.name(), settings),
                        () -> canHold(snapshot, column)
                                ? Optional.of(new CacheRequest(
                                        new CacheRequest.Subject(uri, column.dotted(), index.name()),
                                        committedNs(snapshot),
                                        1,
                                        fragments(snapshot, Share.WHOLE)
                                                .map(fragment -> new CacheRequest.Item(
                                                        columnItem(snapshot, fragment, column)
                                                                        .key() + "/" + settings,
                                                        fragment.id(),
                                                        (long) (charge * fragment.physicalRows() * TYPICAL_TERM_BYTES),
                                                        (inputs, allocator) -> ResidentText.read(
                                                                inputs.snapshot(),
                                                                fragment,
                                                                column,
                                                                new Analyzer(settings),
                                                                charge),
                                                        Optional.empty()))
                                                .toList()))
                                : Optional.empty(),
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
        if (!canHold(snapshot, column)
                || !ResidentColumn.isOfFloats(column.leaf())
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
                || !(Floats.asList(space.centroids.values()).stream()
                                .mapToDouble(value -> (double) value * value)
                                .sum()
                        <= Space.MAX_SQUARES)
                || fragments(snapshot, share)
                        .anyMatch(fragment -> Codes.bytes(fragment.physicalRows(), space) > Integer.MAX_VALUE)) {
            return Optional.empty();
        }
        List<CacheRequest.Item> items = new ArrayList<>();
        fragments(snapshot, share).forEach(fragment -> {
            CacheRequest.Item vectors = columnItem(snapshot, fragment, column);
            // The index's recall says nothing of rows that it lacks, so all of those are read.
            boolean partitioned = index.covered().contains(fragment.id())
                    && fragment.physicalRows() >= (long) LEAST_ROWS_A_PARTITION * space.centroids.count();
            items.add(vectors);
            items.add(codesItem(vectors, fragment, space, partitioned));
        });
        return Optional.of(new OfIndex(
                new CacheRequest(
                        new CacheRequest.Subject(snapshot.storage().uri(), column.dotted(), index.name()),
                        committedNs(snapshot),
                        1,
                        items),
                space));
    }

    private static CacheRequest.Item codesItem(
            CacheRequest.Item vectors, FragmentEntry fragment, Space space, boolean partitioned) {
        Function<CacheRequest.Inputs, ResidentColumn> source =
                inputs -> (ResidentColumn) inputs.earlier().apply(vectors.key());
        return new CacheRequest.Item(
                vectors.key() + "/" + space.metric + "/" + (partitioned ? space.identity : ""),
                fragment.id(),
                Codes.bytes(fragment.physicalRows(), space),
                (inputs, allocator) -> new Codes(source.apply(inputs), space, partitioned, allocator),
                vectors.segment()
                        .map(alike -> new CacheRequest.Segment(
                                (inputs, out) -> Codes.write(source.apply(inputs), space, partitioned, out),
                                (schema, batches, allocator) -> new Codes(batches.get(0), space, partitioned))));
    }

    private static long committedNs(Snapshot snapshot) {
        return snapshot.layout().stamp().getTimestamp_nanos();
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

    private static Stream<FragmentEntry> fragments(Snapshot snapshot, Share share) {
        return snapshot.layout().fragments().stream().filter(fragment -> share.holds(fragment.id()));
    }

    private static CacheRequest.Item columnItem(Snapshot snapshot, FragmentEntry fragment, FieldPath column) {
        TField top = column.fields().get(0);
        Set<Integer> ids = below(top).map(TField::getId).collect(Collectors.toSet());
        List<String> files = fragment.files().stream()
                .filter(file -> file.fieldIds().isEmpty() || !Collections.disjoint(file.fieldIds(), ids))
                .map(FragmentEntry.DataFile::path)
                .toList();
        String key = Hashing.sha256()
                .hashUnencodedChars(
                        List.of(snapshot.storage().uri(), files, fragment.physicalRows(), column.dotted(), top)
                                .toString())
                .toString();
        return new CacheRequest.Item(
                key,
                fragment.id(),
                fragment.physicalRows() * width(column.leaf()),
                (inputs, allocator) -> ResidentColumn.read(inputs.snapshot(), fragment, column, allocator),
                ResidentColumn.isOfFloats(column.leaf())
                        ? Optional.of(new CacheRequest.Segment(
                                (inputs, out) -> ResidentColumn.write(inputs.snapshot(), fragment, column, out),
                                ResidentColumn::ofVectors))
                        : Optional.empty());
    }

    /** A column is loaded by a plain scan, which misreads some nested ones. A dictionary lives apart from its column. */
    private static boolean canHold(Snapshot snapshot, FieldPath column) throws IOException {
        return !snapshot.nested().needsTake(column.fields().get(0))
                && snapshot.layout().fragments().stream().allMatch(fragment -> fragment.physicalRows() > 0)
                && !column.names().contains("")
                && below(column.leaf())
                        .allMatch(field ->
                                field.getKind() != TTypeKind.UNSUPPORTED && field.getKind() != TTypeKind.NULL_TYPE)
                && snapshot.manifest().body().getColumnsList().stream()
                        .filter(stored -> stored.getType().contains("dict:"))
                        .noneMatch(stored -> below(column.leaf()).anyMatch(field -> field.getId() == stored.getId()));
    }

    private static Stream<TField> below(TField field) {
        return Stream.concat(
                Stream.of(field),
                field.isSetChildren() ? field.getChildren().stream().flatMap(CacheRequests::below) : Stream.empty());
    }

    private static long width(TField field) {
        return ResidentColumn.isOfFloats(field)
                ? field.getDimension()
                                * (field.getChildren().get(0).getNative_type().equals("float16") ? 2L : 4L)
                        + field.getDimension() / Byte.SIZE
                        + 1
                : ResidentColumn.varies(field) ? TYPICAL_BYTES : Long.BYTES;
    }

    private static long weight(Snapshot snapshot) {
        return 512L * snapshot.layout().fragments().size();
    }
}
