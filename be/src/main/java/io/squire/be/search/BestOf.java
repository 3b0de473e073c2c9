package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows that match any of some clauses, each by its highest score. */
record BestOf(List<TextClause> clauses) implements TextClause {
    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        Map<Long, Float> highest = new HashMap<>();
        for (TextClause clause : clauses) {
            clause.best(wanted, filter)
                    .byAddress()
                    .forEach((address, score) -> highest.merge(address, score, Math::max));
        }
        TopK best = TopK.highest(wanted);
        highest.forEach(best::offer);
        return best.hits();
    }

    @Override
    public void each(Prefilter filter, Hits.Sink sink) throws IOException {
        for (TextClause clause : clauses) {
            clause.each(filter, sink);
        }
    }

    @Override
    public float[] scores(long[] addresses) throws IOException {
        float[] highest = new float[addresses.length];
        Arrays.fill(highest, Float.NaN);
        for (TextClause clause : clauses) {
            float[] scores = clause.scores(addresses);
            for (int i = 0; i < scores.length; i++) {
                highest[i] = Float.isNaN(highest[i]) || scores[i] > highest[i] ? scores[i] : highest[i];
            }
        }
        return highest;
    }

    @Override
    public boolean isEmpty() {
        return clauses.stream().allMatch(TextClause::isEmpty);
    }

    @Override
    public List<String> describe() {
        return Ranking.under("Best of", clauses);
    }

    @Override
    public List<String> warnings() {
        return Ranking.warnings(clauses);
    }
}
