package io.squire.be.manifest;

import io.squire.be.proto.FragmentPb;
import java.util.List;
import java.util.OptionalLong;

/** A fragment in a manifest. */
public record FragmentEntry(FragmentPb message) {
    public record DataFile(String path, List<Integer> fieldIds) {}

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

    public List<DataFile> files() {
        return message.getFilesList().stream()
                .map(file -> new DataFile(file.getPath(), file.getFieldIdsList()))
                .toList();
    }

    public RowIds.Source rowIds() {
        return new RowIds.Source(message.getRowIds(), message.getRowIdsFile());
    }
}
