package io.squire.fe.index;

import io.squire.thrift.TFragmentEntry;
import java.util.ArrayList;
import java.util.List;

/** Cuts a table into runs of neighbouring fragments with about equal numbers of rows. */
final class FragmentRanges {
    private static final int MAX_RANGES = 64;

    private FragmentRanges() {}

    /** At most one range for each backend, and so few that they average at least {@code minRows}. None is without rows. */
    static List<List<Integer>> of(List<TFragmentEntry> fragments, int backends, long minRows) {
        long left = fragments.stream().mapToLong(TFragmentEntry::getRows).sum();
        long rangesLeft = Math.min(Math.min(backends, MAX_RANGES), left / minRows);
        List<List<Integer>> ranges = new ArrayList<>();
        List<Integer> range = new ArrayList<>();
        long rows = 0;
        for (TFragmentEntry fragment : fragments) {
            // Cut where the range is nearer to its fair share without this fragment than with it.
            if (rangesLeft > 1
                    && rows > 0
                    && fragment.getRows() > 0
                    && (2 * rows + fragment.getRows()) * rangesLeft > 2 * left) {
                ranges.add(range);
                range = new ArrayList<>();
                left -= rows;
                rows = 0;
                rangesLeft--;
            }
            range.add(fragment.getId());
            rows += fragment.getRows();
        }
        ranges.add(range);
        return ranges;
    }
}
