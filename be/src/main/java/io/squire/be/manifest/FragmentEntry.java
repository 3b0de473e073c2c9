package io.squire.be.manifest;

import com.google.protobuf.ByteString;
import io.squire.be.proto.DataFilePb;
import io.squire.be.proto.DeletionsPb;
import io.squire.be.proto.FragmentPb;
import io.squire.thrift.TRewrite;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntPredicate;

/** A fragment in a manifest. */
public record FragmentEntry(FragmentPb message) {
    public record DataFile(String path, List<Integer> fieldIds) {}

    /** The file of a fragment that Squire rewrote, under {@code data}. */
    public static String fileName(String uuid) {
        return uuid + ".lance";
    }

    /** The same file, under its dataset. */
    public static String path(String uuid) {
        return "data/" + fileName(uuid);
    }

    /** Whether a file under {@code data} has such a name. Lance's own have had no hyphens for years. */
    public static boolean isSquires(String fileName) {
        return fileName.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.lance");
    }

    public static FragmentEntry of(TRewrite rewrite) {
        return new FragmentEntry(Protos.parse(FragmentPb.parser(), ByteString.copyFrom(rewrite.getFragment())));
    }

    /** Under its dataset, if it has deleted rows. */
    public Optional<String> deletionFile() {
        DeletionsPb file = message.getDeletions();
        return Optional.of("_deletions/%s-%s-%s.%s"
                        .formatted(
                                id(),
                                file.getReadVersion(),
                                Long.toUnsignedString(file.getId()),
                                file.getIsBitmap() ? "bin" : "arrow"))
                .filter(path -> message.hasDeletions());
    }

    public int id() {
        return (int) message.getId();
    }

    /** Those that are not deleted; old writers did not record it. */
    public OptionalLong rows() {
        long deleted = message.getDeletions().getRows();
        return physicalRows() > 0 && (deleted > 0 || !message.hasDeletions())
                ? OptionalLong.of(physicalRows() - deleted)
                : OptionalLong.empty();
    }

    /** With the deleted ones; zero if an old writer did not record it. */
    public long physicalRows() {
        return message.getPhysicalRows();
    }

    /** Of its data files, as far as their writer recorded it. */
    public long bytes() {
        return message.getFilesList().stream().mapToLong(DataFilePb::getSize).sum();
    }

    public List<DataFile> files() {
        return message.getFilesList().stream()
                .map(file -> new DataFile(file.getPath(), file.getFieldIdsList()))
                .toList();
    }

    /** Whether a file holds a column that a later file has replaced. Lance gives that a negative id. */
    boolean hasSupersededField() {
        return !filesWith(id -> id < 0).isEmpty();
    }

    /** The paths of its data files that hold any of some fields, by id. */
    public List<String> filesWith(IntPredicate fields) {
        return files().stream()
                .filter(file -> file.fieldIds().stream().anyMatch(fields::test))
                .map(DataFile::path)
                .toList();
    }

    /** All that Lance compares when it looks for a conflict. */
    public FragmentPb outline() {
        return message.toBuilder()
                .clearRowIds()
                .clearCreatedAt()
                .clearUpdatedAt()
                .build();
    }

    public RowIds.Source rowIds() {
        return new RowIds.Source(message.getRowIds(), message.getRowIdsFile());
    }
}
