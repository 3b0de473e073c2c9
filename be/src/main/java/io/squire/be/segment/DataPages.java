package io.squire.be.segment;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.protobuf.UnsafeByteOperations;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Protos;
import io.squire.be.proto.BasePb;
import io.squire.be.proto.ColumnPagesPb;
import io.squire.be.proto.DataFilePb;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.PageLayoutPb;
import io.squire.be.proto.PageLayoutPb.Layer;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads from the metadata of data files what their pages hold. It is cached, as such files never change. Thread-safe. */
public final class DataPages {
    private static final int MAX_FILES = 200_000;
    private static final int MAX_METADATA_BYTES = 256 << 20;
    private static final int FOOTER_BYTES = 40;
    private static final int COLUMN_TABLE = 8;
    private static final int COLUMN_COUNT = 28;
    private static final int ENTRY_BYTES = 2 * Long.BYTES;

    private final Cache<Key, Facts> known =
            CacheBuilder.newBuilder().maximumSize(MAX_FILES).build();

    private final Cache<Key, Map<Integer, Long>> sizes =
            CacheBuilder.newBuilder().maximumSize(MAX_FILES).build();

    private record Key(String dataset, DataFilePb file) {}

    /**
     * By the ids of a file's innermost fields.
     *
     * @param underNullStruct a struct around the field is NULL in some row
     * @param misdecoded Lance 7 would shift the field's values to other rows, or panic
     */
    public record Facts(Set<Integer> underNullStruct, Set<Integer> misdecoded) {
        static final Facts NONE = new Facts(Set.of(), Set.of());
    }

    /** Files before format 2.1 have neither NULL structs nor such pages. */
    public Facts of(Storage dataset, Manifest version, DataFilePb file) throws IOException {
        if (isBeforeChunks(file)) {
            return Facts.NONE;
        }
        Key key = new Key(dataset.uri(), file);
        Facts facts = known.getIfPresent(key);
        if (facts == null) {
            facts = read(directory(dataset, version, file), file);
            known.put(key, facts);
        }
        return facts;
    }

    /** Of a file that no version names yet. */
    public static Facts ofNew(Storage dataset, DataFilePb file) throws IOException {
        return isBeforeChunks(file) ? Facts.NONE : read(dataset.child("data"), file);
    }

    private static boolean isBeforeChunks(DataFilePb file) {
        return file.getMajorVersion() < 2 || (file.getMajorVersion() == 2 && file.getMinorVersion() == 0);
    }

    /** What the pages of each field take, by its id. */
    public Map<Integer, Long> bytes(Storage dataset, Manifest version, DataFilePb file) throws IOException {
        Key key = new Key(dataset.uri(), file);
        Map<Integer, Long> bytes = sizes.getIfPresent(key);
        if (bytes == null) {
            bytes = ImmutableMap.copyOf(Maps.transformValues(
                    columns(directory(dataset, version, file), file),
                    column -> column.getPagesList().stream()
                            .flatMap(page -> page.getBufferSizesList().stream())
                            .mapToLong(Long::longValue)
                            .sum()));
            sizes.put(key, bytes);
        }
        return bytes;
    }

    private static Storage directory(Storage dataset, Manifest version, DataFilePb file) {
        if (!file.hasBase()) {
            return dataset.child("data");
        }
        BasePb base = version.body().getBasesList().stream()
                .filter(found -> found.getId() == file.getBase())
                .findFirst()
                .orElseThrow(
                        () -> BackendException.invalid("A data file is in a place that its manifest does not name"));
        return base.getIsDataset() ? dataset.base(base.getUri()).child("data") : dataset.base(base.getUri());
    }

    private static Facts read(Storage directory, DataFilePb file) throws IOException {
        Set<Integer> underNullStruct = new HashSet<>();
        Set<Integer> misdecoded = new HashSet<>();
        columns(directory, file).forEach((field, column) -> {
            for (ColumnPagesPb.Page page : column.getPagesList()) {
                PageLayoutPb layout = Protos.parse(
                        PageLayoutPb.parser(),
                        Protos.parse(
                                        DetailsPb.parser(),
                                        page.getEncoding().getDirect().getDetails())
                                .getContent());
                if (isUnderNullStruct(layout)) {
                    underNullStruct.add(field);
                }
                if (isMisdecoded(layout.getFullZip())) {
                    misdecoded.add(field);
                }
            }
        });
        return new Facts(Set.copyOf(underNullStruct), Set.copyOf(misdecoded));
    }

    /** By the ids of their fields. */
    private static Map<Integer, ColumnPagesPb> columns(Storage directory, DataFilePb file) throws IOException {
        long size = file.getSize() > 0 ? file.getSize() : directory.sizes("").getOrDefault(file.getPath(), 0L);
        ByteBuffer footer = range(directory, file, size - FOOTER_BYTES, size);
        long start = footer.getLong(0);
        ByteBuffer metadata = range(directory, file, start, size);
        Map<Integer, ColumnPagesPb> columns = new HashMap<>();
        try {
            for (int i = 0; i < Math.min(file.getFieldIdsCount(), file.getColumnsCount()); i++) {
                int column = file.getColumns(i);
                if (column < 0 || column >= footer.getInt(COLUMN_COUNT)) {
                    continue;
                }
                int entry = Math.toIntExact(footer.getLong(COLUMN_TABLE) - start + (long) column * ENTRY_BYTES);
                ByteBuffer pages = metadata.slice(
                        Math.toIntExact(metadata.getLong(entry) - start),
                        Math.toIntExact(metadata.getLong(entry + Long.BYTES)));
                columns.put(
                        file.getFieldIds(i),
                        Protos.parse(ColumnPagesPb.parser(), UnsafeByteOperations.unsafeWrap(pages)));
            }
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            throw new IOException("Corrupt file " + file.getPath(), e);
        }
        return columns;
    }

    private static boolean isUnderNullStruct(PageLayoutPb page) {
        List<Layer> layers = switch (page.getLayoutCase()) {
            case MINI_BLOCK -> page.getMiniBlock().getLayersList();
            case CONSTANT -> page.getConstant().getLayersList();
            case FULL_ZIP -> page.getFullZip().getLayersList();
            // A layout that Squire does not know may hold anything.
            case LAYOUT_NOT_SET -> List.of(Layer.ITEMS, Layer.ITEMS_WITH_NULLS);
        };
        return layers.lastIndexOf(Layer.ITEMS_WITH_NULLS) > 0;
    }

    /** Lance 7 takes a NULL or empty list for a value if a struct around that list can be NULL in the same page. */
    private static boolean isMisdecoded(PageLayoutPb.FullZip page) {
        return page.getItems() != page.getVisibleItems()
                && page.getLayersList().stream()
                        .dropWhile(layer -> layer == Layer.ITEMS || layer == Layer.ITEMS_WITH_NULLS)
                        .anyMatch(Layer.ITEMS_WITH_NULLS::equals);
    }

    private static ByteBuffer range(Storage directory, DataFilePb file, long from, long to) throws IOException {
        if (from < 0 || to <= from || to - from > MAX_METADATA_BYTES) {
            throw new IOException("Corrupt file " + file.getPath());
        }
        return ByteBuffer.wrap(directory.readRange(file.getPath(), from, (int) (to - from)))
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
