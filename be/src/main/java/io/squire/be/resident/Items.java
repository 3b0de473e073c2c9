package io.squire.be.resident;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.resident.CacheRequest.Item;
import io.squire.be.text.TextSettings;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Names the parts of one column of one version, and says how each is made. */
record Items(Snapshot snapshot, FieldPath column) {
    /** With fewer rows for each partition, reading all of a group's codes is as quick. */
    private static final int LEAST_ROWS_A_PARTITION = 8;

    /** Stands in for a value whose size varies, until some have been read. */
    private static final int TYPICAL_BYTES = 256;

    /** The same for the terms of a text. */
    private static final int TYPICAL_TERM_BYTES = 512;

    // The lambdas of an item outlive the snapshot, so they capture no field of this record.

    Item values(FragmentEntry fragment) {
        FieldPath path = column;
        return new Item(
                key(fragment),
                FragmentGroup.of(new int[] {fragment.id()}, this::rows),
                List.of(),
                fragment.physicalRows() * width(column.leaf()),
                (inputs, allocator) -> ResidentColumn.read(inputs.snapshot(), fragment, path, allocator),
                (inputs, out) -> ResidentColumn.write(inputs.snapshot(), fragment, path, out),
                (schema, batches, allocator) -> ResidentColumn.of(schema, batches, path, allocator));
    }

    /** It follows the item of the values. */
    static Item order(Item values) {
        Function<CacheRequest.Inputs, ResidentColumn> source =
                inputs -> (ResidentColumn) inputs.earlier().apply(values.key());
        return new Item(
                values.key() + "/order",
                values.group(),
                List.of(),
                RowOrder.bytes(values.group().rows()),
                (inputs, allocator) -> RowOrder.of(source.apply(inputs), allocator),
                (inputs, out) -> RowOrder.write(source.apply(inputs), out),
                (schema, batches, allocator) -> RowOrder.of(batches.get(0)));
    }

    /** For each group, the vectors of its fragments and then their codes. */
    List<Item> vectors(Space space, RoaringBitmap covered, Share share) {
        List<Item> items = new ArrayList<>();
        for (FragmentGroup group : groups(covered, share)) {
            List<Item> vectors = fragments(group).stream().map(this::values).toList();
            List<String> keys = vectors.stream().map(Item::key).toList();
            // The index's recall says nothing of rows that it lacks, so all of those are read.
            boolean partitioned = covered.contains(group.id(0))
                    && group.rows() >= (long) LEAST_ROWS_A_PARTITION * space.centroids.count();
            Function<CacheRequest.Inputs, ResidentColumn> source = inputs -> ResidentColumn.joined(Lists.transform(
                    keys, key -> (ResidentColumn) inputs.earlier().apply(key)));
            items.addAll(vectors);
            items.add(new Item(
                    digest(keys) + "/" + space.metric + "/" + (partitioned ? space.identity : ""),
                    group,
                    keys.stream()
                            .map(key -> key + space.metric + space.identity)
                            .toList(),
                    Codes.bytes(group.rows(), space),
                    (inputs, allocator) -> new Codes(source.apply(inputs), space, partitioned, allocator),
                    (inputs, out) -> Codes.write(source.apply(inputs), space, partitioned, out),
                    (schema, batches, allocator) -> new Codes(batches.get(0), space, partitioned)));
        }
        return items;
    }

    List<Item> terms(TextSettings settings, RoaringBitmap covered) {
        FieldPath path = column;
        String analysis = digest(List.of(settings));
        return groups(covered, Share.WHOLE).stream()
                .map(group -> {
                    List<FragmentEntry> fragments = fragments(group);
                    List<String> keys = fragments.stream()
                            .map(fragment -> key(fragment) + analysis)
                            .toList();
                    return new Item(
                            digest(keys) + "/terms",
                            group,
                            keys,
                            (long) group.rows() * TYPICAL_TERM_BYTES,
                            (inputs, allocator) ->
                                    ResidentText.read(inputs.snapshot(), fragments, path, settings, allocator),
                            (inputs, out) -> ResidentText.write(inputs.snapshot(), fragments, path, settings, out),
                            (schema, batches, allocator) -> ResidentText.of(batches));
                })
                .toList();
    }

    /** A column is loaded by a plain scan, which misreads some nested ones. A dictionary lives apart from its column. */
    boolean canBeHeld() throws IOException {
        return !snapshot.nested().needsTake(column.fields().get(0))
                && snapshot.layout().fragments().stream()
                        .allMatch(
                                fragment -> fragment.physicalRows() > 0 && fragment.physicalRows() <= Integer.MAX_VALUE)
                && !column.names().contains("")
                && below(column.leaf())
                        .allMatch(field ->
                                field.getKind() != TTypeKind.UNSUPPORTED && field.getKind() != TTypeKind.NULL_TYPE)
                && snapshot.manifest().body().getColumnsList().stream()
                        .filter(stored -> stored.getType().contains("dict:"))
                        .noneMatch(stored -> below(column.leaf()).anyMatch(field -> field.getId() == stored.getId()));
    }

    /** An index covers either all of a group or none of it. */
    private List<FragmentGroup> groups(RoaringBitmap covered, Share share) {
        int[] ids = snapshot.layout().fragments().stream()
                .mapToInt(FragmentEntry::id)
                .toArray();
        return Stream.of(true, false)
                .flatMap(indexed -> FragmentGroup.split(
                        IntStream.of(ids)
                                .filter(id -> share.holds(id) && covered.contains(id) == indexed)
                                .toArray(),
                        this::rows,
                        IntStream.of(ids).max().orElse(0))
                        .stream())
                .toList();
    }

    private List<FragmentEntry> fragments(FragmentGroup group) {
        return group.fragments()
                .mapToObj(id -> snapshot.layout().fragment(id).orElseThrow())
                .toList();
    }

    private int rows(int fragment) {
        return (int) snapshot.layout().fragment(fragment).orElseThrow().physicalRows();
    }

    private String key(FragmentEntry fragment) {
        TField top = column.fields().get(0);
        Set<Integer> ids = below(top).map(TField::getId).collect(Collectors.toSet());
        List<String> files = fragment.files().stream()
                .filter(file -> file.fieldIds().isEmpty() || !Collections.disjoint(file.fieldIds(), ids))
                .map(FragmentEntry.DataFile::path)
                .toList();
        return digest(List.of(snapshot.storage().uri(), files, fragment.physicalRows(), column.dotted(), top));
    }

    private static String digest(List<?> facts) {
        return Hashing.sha256().hashUnencodedChars(facts.toString()).toString();
    }

    private static Stream<TField> below(TField field) {
        return Stream.concat(
                Stream.of(field),
                field.isSetChildren() ? field.getChildren().stream().flatMap(Items::below) : Stream.empty());
    }

    private static long width(TField field) {
        return ResidentColumn.isOfFloats(field)
                ? field.getDimension()
                                * (field.getChildren().get(0).getNative_type().equals("float16") ? 2L : 4L)
                        + field.getDimension() / Byte.SIZE
                        + 1
                : ResidentColumn.varies(field) ? TYPICAL_BYTES : Long.BYTES;
    }
}
