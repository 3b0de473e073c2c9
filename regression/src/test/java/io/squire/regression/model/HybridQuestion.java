package io.squire.regression.model;

import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A hybrid search must be the fusion of its two searches, each of which the model judges by itself. */
record HybridQuestion(VectorQuestion vector, TextQuestion text) implements Question {
    private static final int RRF_K = 60;

    @Override
    public String family() {
        return "hybrid";
    }

    @Override
    public void check(Reader reader, State state, Recall recall) throws WrongAnswer, SQLException {
        if (!(reader instanceof SquireReader squire)) {
            return;
        }
        vector.check(reader, state, recall);
        text.check(reader, state, recall);
        Map<Long, Double> sums = new HashMap<>();
        for (List<Hit> hits : List.of(reader.nearest(vector), reader.text(text))) {
            IntStream.range(0, hits.size())
                    .forEach(i -> sums.merge(hits.get(i).id(), 1.0 / (RRF_K + i + 1), Double::sum));
        }
        List<Double> best = sums.values().stream()
                .sorted(Comparator.reverseOrder())
                .limit(vector.topK())
                .toList();
        List<Hit> fused = squire.hybrid(this);
        WrongAnswer.require(Set.copyOf(Hit.ids(fused)).size() == best.size(), "wrong number of rows", fused, best);
        for (int i = 0; i < fused.size(); i++) {
            Hit hit = fused.get(i);
            WrongAnswer.require(
                    Math.abs(hit.rank() - best.get(i)) < 1e-7
                            && Math.abs(hit.rank() - sums.getOrDefault(hit.id(), 0.0)) < 1e-7,
                    "not the fusion",
                    fused,
                    sums);
        }
    }
}
