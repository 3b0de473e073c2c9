package io.squire.be.manifest;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.OptionalLong;

/**
 * A fragment in a manifest.
 *
 * @param rows the rows that are not deleted; old writers did not record it
 * @param physicalRows with the deleted ones; zero if an old writer did not record it
 * @param deletions equal for equal sets of deleted rows
 */
public record FragmentEntry(
        int id,
        OptionalLong rows,
        long physicalRows,
        List<DataFile> files,
        ByteString deletions,
        RowIds.Source rowIds) {
    private static final int ID = 1;
    static final int FILES = 2;
    static final int DELETIONS = 3;
    static final int PHYSICAL_ROWS = 4;
    private static final int ROW_IDS = 5;
    private static final int ROW_IDS_FILE = 6;
    private static final int DELETED_ROWS = 4;

    public record DataFile(String path, List<Integer> fieldIds) {}

    static FragmentEntry of(Proto fragment) {
        long physical = fragment.number(PHYSICAL_ROWS);
        long deleted = fragment.message(DELETIONS).number(DELETED_ROWS);
        boolean counted = physical > 0 && (deleted > 0 || !fragment.has(DELETIONS));
        return new FragmentEntry(
                (int) fragment.number(ID),
                counted ? OptionalLong.of(physical - deleted) : OptionalLong.empty(),
                physical,
                fragment.messages(FILES)
                        .map(file -> new DataFile(file.text(1), file.integers(2)))
                        .toList(),
                fragment.bytes(DELETIONS),
                new RowIds.Source(fragment.bytes(ROW_IDS), fragment.bytes(ROW_IDS_FILE)));
    }
}
