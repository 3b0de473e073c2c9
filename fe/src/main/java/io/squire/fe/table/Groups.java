package io.squire.fe.table;

import io.squire.fe.state.Sizing;
import io.squire.thrift.TFragmentEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Chooses the fragments that become one. A fragment is small while it has under half of the rows and bytes aimed at,
 * so what a compaction has filled is not rewritten for the sake of a few more rows.
 */
public final class Groups {
    /** A policy lets more gather, since each compaction also costs builds of indexes. */
    private static final Thresholds FOR_A_POLICY = new Thresholds(16, 1000, 1 << 20);

    private static final Thresholds FOR_A_STATEMENT = new Thresholds(4, 0, 0);

    /** Rewriting so little costs less than the rest of a job. */
    private static final long SMALL_TABLE_BYTES = 16 << 20;

    private static final double DROPPED_SHARE = 0.1;
    private static final int MAX_FRAGMENTS_PER_GROUP = 10_000;

    /** The least that is worth a rewrite: the fragments of a tier, and the waste in one fragment. */
    private record Thresholds(int smallFragments, long deletedRows, long droppedBytes) {}

    private Groups() {}

    /** What OPTIMIZE FULL rewrites. Each group is in the order of its ids. */
    public static List<List<TFragmentEntry>> all(List<TFragmentEntry> fragments, Sizing sizing) {
        return pack(
                fragments.stream().filter(fragment -> isSmall(fragment, sizing) || isWasteful(fragment, sizing)),
                sizing);
    }

    /** What OPTIMIZE rewrites. */
    static List<List<TFragmentEntry>> tiered(List<TFragmentEntry> fragments, Sizing sizing) {
        if (fragments.stream().mapToLong(Groups::bytes).sum() <= SMALL_TABLE_BYTES) {
            return all(fragments, sizing);
        }
        return due(fragments, sizing, FOR_A_STATEMENT);
    }

    /** What a policy rewrites. */
    public static List<List<TFragmentEntry>> worthwhile(List<TFragmentEntry> fragments, Sizing sizing) {
        return due(fragments, sizing, FOR_A_POLICY);
    }

    private static List<List<TFragmentEntry>> due(List<TFragmentEntry> fragments, Sizing sizing, Thresholds least) {
        Stream<TFragmentEntry> wasteful = fragments.stream()
                .filter(fragment -> (isWorn(fragment, sizing) && fragment.getDeleted_rows() >= least.deletedRows())
                        || (droppedShare(fragment) > DROPPED_SHARE
                                && fragment.getDropped_bytes() >= least.droppedBytes()));
        return pack(
                Stream.concat(tier(fragments, sizing, least.smallFragments()), wasteful)
                        .distinct(),
                sizing);
    }

    /** A small fragment waits until it at least doubles, so a row is rewritten only a few times in its life. */
    private static Stream<TFragmentEntry> tier(List<TFragmentEntry> fragments, Sizing sizing, int least) {
        List<TFragmentEntry> small = fragments.stream()
                .filter(fragment -> isSmall(fragment, sizing))
                .sorted(Comparator.comparingLong(TFragmentEntry::getRows))
                .toList();
        int taken = 0;
        long smaller = 0;
        for (int i = 0; i < small.size(); i++) {
            taken = small.get(i).getRows() <= smaller ? i + 1 : taken;
            smaller += small.get(i).getRows();
        }
        return small.stream().limit(taken < least ? 0 : taken);
    }

    /** Without those of deleted rows and dropped columns. */
    static long bytes(TFragmentEntry fragment) {
        return (long) ((fragment.getBytes() - fragment.getDropped_bytes()) * (1 - deletedShare(fragment)));
    }

    /** First fit, which leaves at most one group small. */
    private static List<List<TFragmentEntry>> pack(Stream<TFragmentEntry> fragments, Sizing sizing) {
        List<Group> groups = new ArrayList<>();
        for (TFragmentEntry fragment : fragments
                .filter(fragment -> fragment.getRows() > 0)
                .sorted(Comparator.comparingInt(TFragmentEntry::getId))
                .toList()) {
            Group group = groups.stream()
                    .filter(open -> open.fits(fragment, sizing))
                    .findFirst()
                    .orElseGet(Group::new);
            if (group.fragments.isEmpty()) {
                groups.add(group);
            }
            group.fragments.add(fragment);
            group.rows += fragment.getRows();
            group.bytes += bytes(fragment);
        }
        return groups.stream()
                .map(group -> List.copyOf(group.fragments))
                .filter(group -> group.size() > 1 || isWasteful(group.get(0), sizing))
                .toList();
    }

    private static boolean isSmall(TFragmentEntry fragment, Sizing sizing) {
        return fragment.getRows() <= sizing.rows() / 2 && bytes(fragment) <= sizing.bytes() / 2;
    }

    private static boolean isWorn(TFragmentEntry fragment, Sizing sizing) {
        return deletedShare(fragment) > sizing.deletions();
    }

    private static boolean isWasteful(TFragmentEntry fragment, Sizing sizing) {
        return isWorn(fragment, sizing) || fragment.getDropped_bytes() > 0;
    }

    private static double droppedShare(TFragmentEntry fragment) {
        return (double) fragment.getDropped_bytes() / (double) Math.max(1, fragment.getBytes());
    }

    private static double deletedShare(TFragmentEntry fragment) {
        return (double) fragment.getDeleted_rows() / Math.max(1, fragment.getRows() + fragment.getDeleted_rows());
    }

    private static final class Group {
        private final List<TFragmentEntry> fragments = new ArrayList<>();
        private long rows;
        private long bytes;

        boolean fits(TFragmentEntry fragment, Sizing sizing) {
            return rows + fragment.getRows() <= sizing.rows()
                    && bytes + bytes(fragment) <= sizing.bytes()
                    && fragments.size() < MAX_FRAGMENTS_PER_GROUP;
        }
    }
}
