package io.squire.be.manifest;

import java.util.List;
import java.util.OptionalLong;

/**
 * A fragment in a manifest.
 *
 * @param rows the rows that are not deleted; old writers did not record it
 */
public record FragmentEntry(int id, OptionalLong rows, List<DataFile> files) {
    private static final int ID = 1;
    private static final int FILES = 2;
    private static final int DELETIONS = 3;
    private static final int PHYSICAL_ROWS = 4;
    private static final int DELETED_ROWS = 4;

    public record DataFile(String path, List<Integer> fieldIds) {}

    static FragmentEntry of(Proto fragment) {
        long physical = fragment.number(PHYSICAL_ROWS);
        long deleted = fragment.message(DELETIONS).number(DELETED_ROWS);
        boolean counted = physical > 0 && (deleted > 0 || !fragment.has(DELETIONS));
        return new FragmentEntry(
                (int) fragment.number(ID),
                counted ? OptionalLong.of(physical - deleted) : OptionalLong.empty(),
                fragment.messages(FILES)
                        .map(file -> new DataFile(file.text(1), file.integers(2)))
                        .toList());
    }
}
