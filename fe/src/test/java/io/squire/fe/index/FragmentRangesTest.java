package io.squire.fe.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.thrift.TFragmentEntry;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FragmentRangesTest {
    @Property(seed = "1")
    void rangesCoverEveryFragmentOnceAndInOrder(
            @ForAll @Size(max = 30) List<@IntRange(max = 1000) Integer> rows,
            @ForAll @IntRange(min = 1, max = 8) int backends) {
        List<List<Integer>> ranges = FragmentRanges.of(fragments(rows), backends, 1);

        assertThat(ranges.stream().flatMap(List::stream))
                .containsExactlyElementsOf(
                        IntStream.range(0, rows.size()).boxed().toList());
        assertThat(ranges).hasSizeBetween(1, backends);
        if (ranges.size() > 1) {
            assertThat(ranges)
                    .allMatch(range -> range.stream().mapToInt(rows::get).sum() > 0);
        }
    }

    @Test
    void rangesAreBalancedByRows() {
        assertThat(FragmentRanges.of(fragments(List.of(300, 100, 100, 100)), 2, 1))
                .containsExactly(List.of(0), List.of(1, 2, 3));
        assertThat(FragmentRanges.of(fragments(Collections.nCopies(6, 100)), 3, 1))
                .containsExactly(List.of(0, 1), List.of(2, 3), List.of(4, 5));
    }

    @Test
    void aSmallTableUsesOneBackend() {
        assertThat(FragmentRanges.of(fragments(List.of(100, 99)), 4, 100)).hasSize(1);
    }

    private static List<TFragmentEntry> fragments(List<Integer> rows) {
        return IntStream.range(0, rows.size())
                .mapToObj(id -> new TFragmentEntry(id, rows.get(id)))
                .toList();
    }
}
