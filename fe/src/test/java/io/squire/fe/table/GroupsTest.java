package io.squire.fe.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.state.Sizing;
import io.squire.thrift.TFragmentEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GroupsTest {
    private static final Sizing SIZING = new Sizing(1000, 1_000_000, 0.1);

    private static TFragmentEntry fragment(int id, long rows, long deleted, long bytes) {
        return new TFragmentEntry(id, rows).setDeleted_rows(deleted).setBytes(bytes);
    }

    private static List<List<Integer>> ids(List<List<TFragmentEntry>> groups) {
        return groups.stream()
                .map(group -> group.stream().map(TFragmentEntry::getId).toList())
                .toList();
    }

    @Test
    void aFilledFragmentIsNotRewrittenForAFewMoreRows() {
        assertThat(ids(Groups.all(
                        List.of(fragment(0, 900, 0, 9), fragment(1, 10, 0, 9), fragment(2, 10, 0, 9)), SIZING)))
                .containsExactly(List.of(1, 2));
    }

    @Test
    void wideRowsAreGroupedByTheirBytes() {
        assertThat(ids(Groups.all(
                        IntStream.range(0, 5)
                                .mapToObj(id -> fragment(id, 1, 0, 400_000))
                                .toList(),
                        SIZING)))
                .containsExactly(List.of(0, 1), List.of(2, 3));
    }

    @Test
    void deletionsAloneAreAReasonAboveTheThreshold() {
        assertThat(ids(Groups.all(List.of(fragment(0, 900, 100, 9), fragment(1, 899, 101, 9)), SIZING)))
                .containsExactly(List.of(1));
    }

    @Test
    void aSecondCompactionFindsNothingToDo() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            List<TFragmentEntry> table = new ArrayList<>(IntStream.range(0, random.nextInt(40))
                    .mapToObj(id -> fragment(
                            id,
                            1 + random.nextInt(random.nextBoolean() ? 50 : 1200),
                            random.nextInt(4) == 0 ? random.nextInt(300) : 0,
                            random.nextInt(700_000)))
                    .toList());
            compact(table, Groups.all(table, SIZING));
            assertThat(Groups.all(table, SIZING)).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void aPolicyRewritesEachRowOnlyAFewTimesAndKeepsFewFragments() {
        List<TFragmentEntry> table = new ArrayList<>();
        long rewritten = 0;
        for (int append = 0; append < 10_000; append++) {
            table.add(fragment(
                    table.stream().mapToInt(TFragmentEntry::getId).max().orElse(0) + 1, 10, 0, 100));
            rewritten += compact(table, Groups.worthwhile(table, Sizing.DEFAULT));
            assertThat(table).hasSizeLessThan(30);
        }
        assertThat(rewritten).isBetween(100_000L, 10 * 100_000L);
    }

    @Test
    void aStatementMergesTiersOfALargeTableAndAllOfASmallOne() {
        List<TFragmentEntry> table = new ArrayList<>(List.of(fragment(0, 200_000, 0, 300_000_000)));
        long rewritten = 0;
        for (int append = 1; append <= 100; append++) {
            table.add(fragment(append, 1000, 0, 1_500_000));
            rewritten += compact(table, Groups.tiered(table, Sizing.DEFAULT));
            assertThat(table).hasSizeLessThan(9);
            assertThat(Groups.tiered(table, Sizing.DEFAULT)).isEmpty();
        }
        assertThat(rewritten).isBetween(100_000L, 400_000L);
        assertThat(ids(Groups.tiered(
                        List.of(fragment(0, 9000, 0, 15_000_000), fragment(1, 1, 0, 1500)), Sizing.DEFAULT)))
                .containsExactly(List.of(0, 1));
    }

    @Test
    void aNarrowDroppedColumnWaitsForFull() {
        List<TFragmentEntry> table = List.of(
                fragment(0, 900_000, 0, 900_000_000).setDropped_bytes(1000),
                fragment(1, 900_000, 0, 900_000_000).setDropped_bytes(100_000_000));
        assertThat(ids(Groups.all(table, Sizing.DEFAULT))).containsExactly(List.of(0), List.of(1));
        assertThat(ids(Groups.tiered(table, Sizing.DEFAULT))).containsExactly(List.of(1));
        assertThat(ids(Groups.worthwhile(table, Sizing.DEFAULT))).containsExactly(List.of(1));
    }

    @CanIgnoreReturnValue
    private static long compact(List<TFragmentEntry> table, List<List<TFragmentEntry>> groups) {
        long all = 0;
        for (List<TFragmentEntry> group : groups) {
            long rows = group.stream().mapToLong(TFragmentEntry::getRows).sum();
            table.removeAll(group);
            table.add(fragment(
                    group.get(0).getId(),
                    rows,
                    0,
                    group.stream().mapToLong(Groups::bytes).sum()));
            all += rows;
        }
        return all;
    }
}
