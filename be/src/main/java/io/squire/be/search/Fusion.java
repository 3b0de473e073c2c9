package io.squire.be.search;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.thrift.TFusion;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Fuses the best rows of a vector and a text search by their reciprocal ranks. A row's score is the sum over the sides
 * that have it among their candidates, or what one side alone gives it if that is more. So a score does not depend on
 * how many rows are wanted, and the best n rows lie among the candidates and the first n of each side.
 */
final class Fusion implements Ranking {
    private final TFusion asked;
    private final Side vector;
    private final Side text;

    static final class Side {
        private final Ranking ranking;
        private final int candidates;
        private Hits hits = new Hits(new long[0], new float[0]);
        private Map<Long, Float> found = Map.of();

        Side(Ranking ranking, long candidates) {
            this.ranking = ranking;
            this.candidates = (int) Longs.constrainToRange(candidates, 1, Search.MAX_ROWS);
        }

        /** What this search gave the fused hits; NaN for one to whose score it adds nothing. */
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
        List<Side> sides = List.of(vector, text);
        Map<Long, Double> scores = new HashMap<>();
        for (Side side : sides) {
            if (weight(side) > 0) {
                side.hits = side.ranking.best(Math.max(side.candidates, wanted), filter);
            }
            for (int place = 0; place < Math.min(side.candidates, side.hits.size()); place++) {
                scores.merge(side.hits.addresses()[place], score(side, place), Double::sum);
            }
        }
        for (Side side : sides) {
            for (int place = side.candidates; place < side.hits.size(); place++) {
                scores.merge(side.hits.addresses()[place], score(side, place), Math::max);
            }
        }
        for (Side side : sides) {
            side.found = side.hits
                    .where(place -> place < side.candidates
                            || score(side, place)
                                    >= scores.getOrDefault(side.hits.addresses()[place], 0.0))
                    .byAddress();
        }
        TopK best = TopK.highest(wanted);
        scores.forEach((address, score) -> best.offer(address, score.floatValue()));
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
    private double score(Side side, int place) {
        return 2 * weight(side) / (asked.getRrf_k() + place + 1.0);
    }

    private double weight(Side side) {
        return side.equals(vector) ? asked.getVector_weight() : 1 - asked.getVector_weight();
    }
}
