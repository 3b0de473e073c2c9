package io.squire.be.resident;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.manifest.RowAddress;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FragmentGroupTest {
    private final Random random = new Random(1);

    @Test
    void eachFragmentIsInOneGroupOfLimitedSize() {
        for (int round = 0; round < 200; round++) {
            int[] rows = random.ints(1 + random.nextInt(300), 1, 18)
                    .map(bits -> 1 + random.nextInt(1 << bits))
                    .toArray();
            int[] ids = IntStream.range(0, rows.length)
                    .filter(id -> random.nextInt(5) > 0)
                    .toArray();
            List<FragmentGroup> groups = FragmentGroup.split(ids, id -> rows[id], rows.length - 1);
            assertThat(groups.stream()
                            .flatMapToInt(FragmentGroup::fragments)
                            .sorted()
                            .toArray())
                    .isEqualTo(ids);
            assertThat(groups).allMatch(group -> group.rows() <= 1 << 18);
        }
    }

    @Test
    void aThousandSmallFragmentsMakeFewGroups() {
        assertThat(FragmentGroup.split(IntStream.range(0, 1000).toArray(), id -> 100, 999))
                .extracting(FragmentGroup::size)
                .containsExactly(256, 256, 256, 64, 64, 64, 16, 16, 4, 4);
    }

    @Test
    void aMaskPassesTheRowsThatItsMembersPass() {
        for (int round = 0; round < 200; round++) {
            int[] rows = random.ints(6, 1, 150).toArray();
            BitSet[] passing = new BitSet[rows.length];
            for (int id = 0; id < rows.length; id++) {
                if (random.nextBoolean()) {
                    passing[id] = new BitSet();
                    random.ints(random.nextInt(200), 0, rows[id]).forEach(passing[id]::set);
                }
            }
            int gone = random.nextInt(rows.length);
            FragmentGroup group = FragmentGroup.of(
                            IntStream.range(0, rows.length).toArray(), id -> rows[id])
                    .as(member -> member == gone ? FragmentGroup.GONE : member);
            long[] expected = group.fragments()
                    .boxed()
                    .flatMapToLong(id -> IntStream.range(0, rows[id])
                            .filter(row -> passing[id] == null || passing[id].get(row))
                            .mapToLong(row -> RowAddress.of(id, row)))
                    .toArray();
            BitSet mask = group.mask(id -> passing[id]);
            assertThat(mask.stream().mapToLong(group::address).toArray()).isEqualTo(expected);
            assertThat(mask.stream()).allMatch(row -> group.row(group.address(row)) == row);
        }
    }
}
