package io.squire.be.search;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import io.squire.thrift.TFusion;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Fuses the best rows of a vector and a text search by their reciprocal ranks. */
final class Fusion implements Ranking {
    private final TFusion asked;
    private final Side vector;
    private final Side text;

    static final class Side {
        private final Ranking ranking;
        private final int candidates;
        private Map<Long, Float> found = Map.of();

        Side(Ranking ranking, long candidates) {
            this.ranking = ranking;
            this.candidates = (int) Longs.constrainToRange(candidates, 1, Search.MAX_ROWS);
        }

        /** What this search gave the fused hits; NaN for one that was not among its candidates. */
        float[] ranks(Hits fused) {
            return Floats.toArray(LongStream.of(fused.addresses())
                    .mapToObj(address -> found.getOrDefault(address, Float.NaN))
                    .toList());
        }
    }

    Fusion(TFusion asked, Side vector, Side text) {
        this.asked = asked;
        this.vector = vector;
        this.text = text;
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        Map<Long, Double> sums = new HashMap<>();
        add(vector, asked.getVector_weight(), filter, sums);
        add(text, 1 - asked.getVector_weight(), filter, sums);
        Best best = Best.highest(wanted);
        sums.forEach((address, sum) -> best.offer(address, sum.floatValue()));
        return best.hits();
    }

    @Override
    public List<String> describe() {
        return Ranking.under(
                "Hybrid search, rrf_k=%d, vector_weight=%s, top_k=%d, offset=%d"
                        .formatted(asked.getRrf_k(), asked.getVector_weight(), asked.getTop_k(), asked.getOffset()),
                List.of(vector.ranking, text.ranking));
    }

    @Override
    public List<String> warnings() {
        return Ranking.warnings(List.of(vector.ranking, text.ranking));
    }

    /** Equal weights give the usual sum of 1 / (k + rank). */
    private void add(Side side, double weight, Prefilter filter, Map<Long, Double> sums) throws IOException {
        if (weight > 0) {
            Hits hits = side.ranking.best(side.candidates, filter);
            side.found = hits.byAddress();
            IntStream.range(0, hits.size())
                    .forEach(i ->
                            sums.merge(hits.addresses()[i], 2 * weight / (asked.getRrf_k() + i + 1.0), Double::sum));
        }
    }
}
