package io.squire.be.search;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Floats;
import io.squire.be.exec.Hits;
import io.squire.be.manifest.RowAddress;
import java.util.BitSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** The rows that match a text search. It takes a bit for each row of the table, and a float if it keeps the scores. */
public final class MatchSet implements Hits.Sink {
    private final boolean scored;
    private final SortedMap<Integer, Fragment> fragments = new TreeMap<>();
    /** Rows come in runs of one fragment. */
    private Fragment last = new Fragment(-1);

    private static final class Fragment {
        final int id;
        final BitSet rows = new BitSet();
        float[] scores = {};

        Fragment(int id) {
            this.id = id;
        }
    }

    MatchSet(boolean scored) {
        this.scored = scored;
    }

    @Override
    public void accept(long address, float score) {
        if (last.id != RowAddress.fragment(address)) {
            last = fragments.computeIfAbsent(RowAddress.fragment(address), Fragment::new);
        }
        int row = RowAddress.offset(address);
        last.rows.set(row);
        if (scored) {
            last.scores = Floats.ensureCapacity(last.scores, row + 1, row / 2);
            last.scores[row] = Math.max(last.scores[row], score);
        }
    }

    public long size() {
        return fragments.values().stream()
                .mapToLong(fragment -> fragment.rows.cardinality())
                .sum();
    }

    /** In ascending order. */
    public LongStream addresses() {
        return fragments.values().stream()
                .flatMapToLong(fragment -> fragment.rows.stream().mapToLong(row -> RowAddress.of(fragment.id, row)));
    }

    /** Of rows that it holds. */
    public float[] scores(long[] addresses) {
        float[] scores = new float[addresses.length];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = requireNonNull(fragments.get(RowAddress.fragment(addresses[i])))
                    .scores[RowAddress.offset(addresses[i])];
        }
        return scores;
    }
}
