package io.squire.regression.bench;

import com.google.common.math.Quantiles;
import io.squire.regression.data.OutsideWriter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** BUILD INDEX after appends of 1%, against building anew. */
final class Rounds {
    private static final int ROUNDS = 50;
    private static final int TRIALS = 3;
    private static final String CREATE =
            "CREATE OR REPLACE INDEX i ON %s (vector) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'metric'='l2', 'num_partitions'='512', 'num_sub_vectors'='25')";

    private final Words words;
    private final Markdown table = new Markdown("BUILD INDEX", "Measure", "Extended", "Built anew", "Ratio");

    Rounds(Words words) {
        this.words = words;
    }

    Markdown measure() throws IOException, SQLException {
        int step = words.rows() / 100;
        int rows = words.rows() - TRIALS * step;
        OutsideWriter fresh = words.create("fresh", rows);
        words.seconds(CREATE.formatted("fresh"));
        List<Double> extensions = new ArrayList<>();
        List<Double> builds = new ArrayList<>();
        for (; rows < words.rows(); rows += step) {
            fresh.append(rows, rows + step);
            extensions.add(words.seconds("BUILD INDEX i ON fresh"));
            builds.add(words.seconds(CREATE.formatted("fresh")));
        }
        double build = Quantiles.median().compute(builds);
        compare("Seconds after one append", Quantiles.median().compute(extensions), build);

        List<Double> rounds = grow();
        compare("Seconds, median of " + ROUNDS + " rounds", Quantiles.median().compute(rounds), build);
        compare("Seconds, slowest round", Collections.max(rounds), build);
        List<HeldOut.Result> searches = words.search(List.of("grown", "fresh"), ", 'nprobes'='" + Corpus.PROBES + "'");
        compare(
                "Recall@10 after them",
                searches.get(0).recall(),
                searches.get(1).recall());
        compare(
                "Median search in ms",
                searches.get(0).medianMs(),
                searches.get(1).medianMs());
        table.row(
                "Segments | %s | %s |",
                words.health("grown").get("SEGMENTS"), words.health("fresh").get("SEGMENTS"));
        return table;
    }

    /** From two thirds of the words to all of them. */
    private List<Double> grow() throws IOException, SQLException {
        int step = words.rows() / (100 + ROUNDS);
        int rows = words.rows() - ROUNDS * step;
        OutsideWriter grown = words.create("grown", rows);
        words.seconds(CREATE.formatted("grown"));
        List<Double> seconds = new ArrayList<>();
        for (; rows < words.rows(); rows += step) {
            grown.append(rows, rows + step);
            seconds.add(words.seconds("BUILD INDEX i ON grown"));
        }
        return seconds;
    }

    private void compare(String measure, double extended, double anew) {
        table.row("%s | %.3f | %.3f | %.2f", measure, extended, anew, extended / anew);
    }
}
