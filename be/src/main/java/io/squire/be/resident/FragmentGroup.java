package io.squire.be.resident;

import com.google.common.primitives.Ints;
import io.squire.be.manifest.RowAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The fragments that share one part, whose rows are numbered through. Small fragments are grouped, so that a search
 * does not grow with their number. Immutable.
 */
public final class FragmentGroup {
    /** Stands for a member whose rows are not to be searched. */
    static final int GONE = -1;

    private static final long SMALL_ROWS = 1 << 16;
    private static final long MAX_ROWS = 1 << 18;

    /** A group takes the small fragments among 4, 16, and up to 4,096 consecutive ids. */
    private static final int STEP_BITS = 2;

    private static final int MAX_BITS = 12;

    private final int[] ids;
    private final int[] starts;

    private FragmentGroup(int[] ids, int[] starts) {
        this.ids = ids;
        this.starts = starts;
    }

    /** @param rows of each fragment */
    static FragmentGroup of(int[] ids, IntUnaryOperator rows) {
        int[] starts = new int[ids.length + 1];
        for (int i = 0; i < ids.length; i++) {
            starts[i + 1] = starts[i] + rows.applyAsInt(ids[i]);
        }
        return new FragmentGroup(ids, starts);
    }

    /**
     * Groups fragments by ranges of ids that appends no longer reach. So every backend finds the same groups, also
     * after a restart, and a row is encoded again only when its group grows fourfold.
     *
     * @param lastId the highest of the version
     */
    static List<FragmentGroup> split(int[] ids, IntUnaryOperator rows, int lastId) {
        List<FragmentGroup> groups = new ArrayList<>();
        IntStream.of(ids)
                .filter(id -> rows.applyAsInt(id) >= SMALL_ROWS)
                .forEach(id -> groups.add(of(new int[] {id}, rows)));
        split(
                IntStream.of(ids)
                        .filter(id -> rows.applyAsInt(id) < SMALL_ROWS)
                        .sorted()
                        .toArray(),
                MAX_BITS,
                rows,
                lastId,
                groups);
        return groups;
    }

    private static void split(int[] ids, int bits, IntUnaryOperator rows, int lastId, List<FragmentGroup> into) {
        for (int from = 0, to = 0; from < ids.length; from = to) {
            int end = ids[from] | ((1 << bits) - 1);
            while (to < ids.length && ids[to] <= end) {
                to++;
            }
            int[] some = Arrays.copyOfRange(ids, from, to);
            if (some.length == 1
                    || (end <= lastId
                            && IntStream.of(some).mapToLong(rows::applyAsInt).sum() <= MAX_ROWS)) {
                into.add(of(some, rows));
            } else {
                split(some, bits - STEP_BITS, rows, lastId, into);
            }
        }
    }

    public int rows() {
        return starts[ids.length];
    }

    /** The ids of the members that are searched. */
    public IntStream fragments() {
        return IntStream.of(ids).filter(id -> id != GONE);
    }

    /** Of a row that {@link #mask} lets pass. */
    public long address(int row) {
        int found = Arrays.binarySearch(starts, row);
        int member = found >= 0 ? found : -found - 2;
        return RowAddress.of(ids[member], row - starts[member]);
    }

    /** Negative if the group does not have it. */
    public int row(long address) {
        int member = Ints.indexOf(ids, RowAddress.fragment(address));
        return member < 0 ? -1 : starts[member] + RowAddress.offset(address);
    }

    /**
     * The group's rows that pass; null for all. The caller must not change them.
     *
     * @param passing the same for one fragment
     */
    public @Nullable BitSet mask(IntFunction<@Nullable BitSet> passing) {
        if (ids.length == 1 && ids[0] != GONE) {
            return passing.apply(ids[0]);
        }
        BitSet all = null;
        for (int member = 0; member < ids.length; member++) {
            BitSet own = ids[member] == GONE ? new BitSet() : passing.apply(ids[member]);
            if (own != null) {
                if (all == null) {
                    all = new BitSet(rows());
                    all.set(0, rows());
                }
                int first = starts[member];
                // Deletions leave long runs, and most filters few rows.
                for (int row = 0, end = starts[member + 1] - first; row < end; ) {
                    int gap = own.nextClearBit(row);
                    int next = own.nextSetBit(gap);
                    row = next < 0 ? end : next;
                    all.clear(first + gap, first + row);
                }
            }
        }
        return all;
    }

    int size() {
        return ids.length;
    }

    int id(int member) {
        return ids[member];
    }

    /** The same rows as those of other fragments, given each member's place. */
    FragmentGroup as(IntUnaryOperator idOfMember) {
        return new FragmentGroup(IntStream.range(0, ids.length).map(idOfMember).toArray(), starts);
    }
}
