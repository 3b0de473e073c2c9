package io.squire.be.manifest;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Manifests made from another. Handing Lance one of them is the only way to choose what it looks at. */
public final class Rewrites {
    private static final short FORMAT_MINOR = 2;
    private static final int BRANCH = 20;

    private Rewrites() {}

    /** The message of the same version without indexes, in which a row's id is its address. */
    public static ByteString unindexed(Manifest manifest) {
        return plain(manifest.body()).build();
    }

    /**
     * The file of a dataset elsewhere that has one index and nothing else. Its single fragment is a token that the
     * segments claim, so Lance neither masks their entries nor adds rows of its own.
     *
     * @param uri where the manifest's dataset is
     */
    public static ByteString onlyIndex(Manifest manifest, String uri, List<IndexEntry> segments, long version) {
        Proto body = manifest.body();
        long base = 1
                + body.messages(Manifest.BASE_PATHS)
                        .mapToLong(known -> known.number(1))
                        .max()
                        .orElse(0);
        ByteBuffer token = ByteBuffer.allocate(RoaringBitmap.bitmapOf(0).serializedSizeInBytes());
        RoaringBitmap.bitmapOf(0).serialize(token);
        ProtoBuilder indexes = new ProtoBuilder();
        for (IndexEntry segment : segments) {
            ProtoBuilder entry = new Proto(segment.message())
                    .edit()
                    .without(IndexEntry.FRAGMENTS)
                    .bytes(IndexEntry.FRAGMENTS, ByteString.copyFrom(token.array()));
            indexes.bytes(1, (segment.base().isPresent() ? entry : entry.number(IndexEntry.BASE, base)).build());
        }
        ProtoBuilder view = plain(body)
                .without(Manifest.FRAGMENTS, Manifest.VERSION, BRANCH)
                .bytes(
                        Manifest.FRAGMENTS,
                        new ProtoBuilder()
                                .number(FragmentEntry.PHYSICAL_ROWS, 1)
                                .build())
                .number(Manifest.VERSION, version)
                .bytes(
                        Manifest.BASE_PATHS,
                        new ProtoBuilder()
                                .number(1, base)
                                .number(3, 1)
                                .text(4, uri)
                                .build());
        return file(ByteString.EMPTY, indexes.build(), view);
    }

    /** The file of the same manifest with other index entries. */
    public static ByteString withIndexes(Manifest manifest, List<IndexEntry> segments) {
        ProtoBuilder indexes = new ProtoBuilder();
        segments.forEach(segment -> indexes.bytes(1, segment.message()));
        return file(manifest.sections(), indexes.build(), manifest.body().edit().without(Manifest.INDEX_SECTION));
    }

    private static ProtoBuilder plain(Proto body) {
        return body.edit()
                .without(
                        Manifest.INDEX_SECTION,
                        Manifest.READER_FLAGS,
                        Manifest.TRANSACTION_FILE,
                        Manifest.EARLIER_TRANSACTION_SECTION,
                        Manifest.TRANSACTION_SECTION)
                .number(Manifest.READER_FLAGS, body.number(Manifest.READER_FLAGS) & ~Manifest.STABLE_ROW_IDS);
    }

    /** The start stays in place, since the body may point into it. */
    private static ByteString file(ByteString start, ByteString indexes, ProtoBuilder body) {
        ByteString sections = start.concat(section(indexes));
        ByteBuffer footer = littleEndian(Manifest.FOOTER_BYTES)
                .putLong(sections.size())
                .putShort((short) 0)
                .putShort(FORMAT_MINOR)
                .putInt(Manifest.MAGIC);
        return sections.concat(section(
                        body.number(Manifest.INDEX_SECTION, start.size()).build()))
                .concat(ByteString.copyFrom(footer.array()));
    }

    private static ByteString section(ByteString message) {
        return ByteString.copyFrom(
                        littleEndian(Integer.BYTES).putInt(message.size()).array())
                .concat(message);
    }

    private static ByteBuffer littleEndian(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
