package io.squire.be.manifest;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.squire.be.proto.BasePb;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.IndexListPb;
import io.squire.be.proto.IndexPb;
import io.squire.be.proto.ManifestPb;
import io.squire.be.proto.TimePb;
import io.squire.be.proto.TransactionPb;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** Manifests made from another. Handing Lance one of them is the only way to choose what it looks at. */
public final class Rewrites {
    private static final short FORMAT_MINOR = 2;
    private static final int HAS_DELETIONS = 1;
    private static final int HAS_BASES = 16;
    private static final int DROPPED_FIELD = -2;

    private Rewrites() {}

    /** The message of the same version without indexes, in which a row's id is its address. */
    public static ByteString unindexed(Manifest manifest) {
        return plain(readable(manifest)).build().toByteString();
    }

    /** The message of the version with its indexes, if Lance 7 cannot read the stored one. */
    public static Optional<ByteString> mended(Manifest manifest) {
        return Optional.of(readable(manifest))
                .filter(body -> !body.equals(manifest.body()))
                .map(ManifestPb::toByteString);
    }

    /** The same, in which no row is deleted. */
    public static ByteString undeleted(Manifest manifest) {
        return plain(readable(manifest))
                .clearFragments()
                .addAllFragments(Lists.transform(
                        manifest.fragments(),
                        fragment -> withFile(manifest, fragment.message())
                                .clearDeletions()
                                .build()
                                .toByteString()))
                .build()
                .toByteString();
    }

    /**
     * The file of a dataset elsewhere that has one index and nothing else. Its single fragment is a token that the
     * segments claim, so Lance neither masks their entries nor adds rows of its own.
     *
     * @param uri where the manifest's dataset is
     */
    public static ByteString onlyIndex(Manifest manifest, String uri, List<IndexEntry> segments, long version) {
        int base = 1
                + manifest.body().getBasesList().stream()
                        .mapToInt(BasePb::getId)
                        .max()
                        .orElse(0);
        ByteString token = Protos.bytes(RoaringBitmap.bitmapOf(0));
        IndexListPb.Builder indexes = IndexListPb.newBuilder();
        for (IndexEntry segment : segments) {
            indexes.addSegments(segment.message().toBuilder()
                    .setFragments(token)
                    .setBase(segment.message().hasBase() ? segment.message().getBase() : base));
        }
        return file(
                ByteString.EMPTY,
                indexes.build(),
                plain(manifest.body())
                        .clearFragments()
                        .clearBranch()
                        .setVersion(version)
                        .addFragments(FragmentPb.newBuilder()
                                .setPhysicalRows(1)
                                .build()
                                .toByteString())
                        .addBases(BasePb.newBuilder()
                                .setId(base)
                                .setIsDataset(true)
                                .setUri(uri)));
    }

    /**
     * The message of the same version with its own list of indexes, and for rows only a token for each fragment that the
     * segments claim. So Lance neither masks their entries nor adds rows of its own.
     */
    public static ByteString withoutRows(Manifest manifest, List<IndexEntry> segments) {
        ManifestPb.Builder view = plain(manifest.body())
                .clearFragments()
                .setIndexPosition(manifest.body().getIndexPosition());
        for (int id :
                RoaringBitmap.or(segments.stream().map(IndexEntry::fragments).iterator())) {
            view.addFragments(
                    FragmentPb.newBuilder().setId(id).setPhysicalRows(1).build().toByteString());
        }
        return view.build().toByteString();
    }

    /** The file of the same manifest with other index entries. */
    public static ByteString withIndexes(Manifest manifest, List<IndexEntry> segments) {
        return file(
                manifest.sections(),
                IndexListPb.newBuilder()
                        .addAllSegments(Lists.transform(segments, IndexEntry::message))
                        .build(),
                manifest.body().toBuilder());
    }

    /**
     * The file of a dataset elsewhere, with the same version and columns, that has these fragments and no index.
     *
     * @param uri where their files are
     */
    public static ByteString borrowing(Manifest manifest, String uri, List<FragmentPb> fragments) {
        ManifestPb body = manifest.body();
        ManifestPb.Builder view = plain(readable(manifest))
                .clearFragments()
                .clearConfig()
                .setReaderFlags(body.getReaderFlags() | HAS_BASES)
                .setWriterFlags(body.getWriterFlags() | HAS_BASES)
                .addBases(BasePb.newBuilder().setId(1).setIsDataset(true).setUri(uri));
        for (FragmentPb fragment : fragments) {
            FragmentPb.Builder borrowed = withFile(manifest, fragment);
            borrowed.getFilesBuilderList().forEach(file -> file.setBase(1));
            if (borrowed.hasDeletions()) {
                borrowed.getDeletionsBuilder().setBase(1);
            }
            view.addFragments(borrowed.build().toByteString())
                    .setLastFragmentId(Math.max(view.getLastFragmentId(), (int) fragment.getId()));
        }
        return file(ByteString.EMPTY, IndexListPb.getDefaultInstance(), view);
    }

    /** The rows of one version, deleted since or not, with the values that they have in a later one. */
    public static Manifest withValuesOf(Manifest rows, Manifest values) throws IOException {
        Map<Integer, FragmentEntry> later = Maps.uniqueIndex(values.fragments(), FragmentEntry::id);
        ManifestPb.Builder body = rows.body().toBuilder().clearFragments();
        for (FragmentEntry fragment : rows.fragments()) {
            FragmentPb.Builder mixed = later.getOrDefault(fragment.id(), fragment).message().toBuilder()
                    .clearDeletions();
            if (fragment.message().hasDeletions()) {
                mixed.setDeletions(fragment.message().getDeletions());
            }
            body.addFragments(mixed.build().toByteString());
        }
        return new Manifest(
                file(rows.sections(), IndexListPb.getDefaultInstance(), body).toByteArray());
    }

    /** The file of the version that follows one. The fragments are in the order of their ids. */
    public static ByteString next(
            Manifest manifest,
            TransactionPb transaction,
            List<FragmentPb> fragments,
            List<IndexPb> indexes,
            Instant now) {
        ManifestPb body = manifest.body();
        // In the oldest file format, a column points to its dictionary in the manifest's own file.
        ByteString kept = body.getColumnsList().stream()
                        .anyMatch(column -> !column.getDictionary().isEmpty())
                ? manifest.sections()
                : ByteString.EMPTY;
        ManifestPb.Builder next = body.toBuilder()
                .setVersion(body.getVersion() + 1)
                .setLastFragmentId(manifest.lastFragmentId()
                        + transaction.getReserveFragments().getFragments());
        return version(kept, next, transaction, fragments, indexes, now);
    }

    /**
     * The file of a version whose number, columns and counters the body has.
     *
     * @param kept the start of the file, into which the body may point
     */
    public static ByteString version(
            ByteString kept,
            ManifestPb.Builder body,
            TransactionPb transaction,
            List<FragmentPb> fragments,
            List<IndexPb> indexes,
            Instant now) {
        int deletions = fragments.stream().anyMatch(FragmentPb::hasDeletions) ? HAS_DELETIONS : 0;
        return file(
                kept.concat(section(transaction)),
                IndexListPb.newBuilder().addAllSegments(indexes).build(),
                body.clearTag()
                        .clearAuxPosition()
                        .setTime(TimePb.newBuilder()
                                .setSeconds(now.getEpochSecond())
                                .setNanos(now.getNano()))
                        .clearFragments()
                        .addAllFragments(Lists.transform(fragments, FragmentPb::toByteString))
                        .setReaderFlags(body.getReaderFlags() | deletions)
                        .setWriterFlags(body.getWriterFlags() | deletions)
                        .clearTransactionPosition()
                        .setEarlierTransactionPosition(kept.size())
                        .setTransactionFile(TransactionEntry.fileName(transaction)));
    }

    /**
     * The same rows, as Lance 7 can read and rewrite them. It gives a member of a NULL struct as NULL, and then fails or
     * panics if that member is declared NOT NULL.
     */
    private static ManifestPb readable(Manifest manifest) {
        ManifestPb.Builder body = manifest.body().toBuilder();
        Set<Integer> nullableStructs = new HashSet<>();
        for (ColumnPb.Builder column : body.getColumnsBuilderList()) {
            column.setNullable(column.getNullable() || nullableStructs.contains(column.getParentId()));
            if (column.getNullable() && column.getType().equals("struct") && !manifest.hasOldestFileFormat()) {
                nullableStructs.add(column.getId());
            }
        }
        List<FragmentEntry> fragments = manifest.fragments();
        for (int i = 0; i < fragments.size(); i++) {
            if (fragments.get(i).message().getFilesCount() == 0) {
                body.setFragments(
                        i,
                        withFile(manifest, fragments.get(i).message()).build().toByteString());
            }
        }
        return body.build();
    }

    /** A fragment has no file once all its stored columns are dropped. Lance 7 asks for one, and never opens this one. */
    private static FragmentPb.Builder withFile(Manifest manifest, FragmentPb fragment) {
        FragmentPb.Builder filled = fragment.toBuilder();
        List<String> format =
                Splitter.on('.').splitToList(manifest.body().getFileFormat().getVersion());
        if (fragment.getFilesCount() == 0 && !manifest.hasOldestFileFormat()) {
            filled.addFilesBuilder()
                    .setPath("none.lance")
                    .addFieldIds(DROPPED_FIELD)
                    .addColumns(0)
                    .setMajorVersion(Integer.parseInt(format.get(0)))
                    .setMinorVersion(Integer.parseInt(format.get(1)));
        }
        return filled;
    }

    private static ManifestPb.Builder plain(ManifestPb body) {
        return body.toBuilder()
                .clearIndexPosition()
                .clearTransactionFile()
                .clearEarlierTransactionPosition()
                .clearTransactionPosition()
                .setReaderFlags(body.getReaderFlags() & ~Manifest.STABLE_ROW_IDS);
    }

    /** The start stays in place, since the body may point into it. */
    private static ByteString file(ByteString start, IndexListPb indexes, ManifestPb.Builder body) {
        ByteString sections = start.concat(section(indexes));
        ByteBuffer footer = littleEndian(Manifest.FOOTER_BYTES)
                .putLong(sections.size())
                .putShort((short) 0)
                .putShort(FORMAT_MINOR)
                .putInt(Manifest.MAGIC);
        return sections.concat(section(body.setIndexPosition(start.size()).build()))
                .concat(ByteString.copyFrom(footer.flip()));
    }

    private static ByteString section(Message message) {
        return ByteString.copyFrom(littleEndian(Integer.BYTES)
                        .putInt(message.getSerializedSize())
                        .array())
                .concat(message.toByteString());
    }

    private static ByteBuffer littleEndian(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
