package io.squire.regression.bench;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Measures what keeps an index fresh and right, on GloVe, through SQL. Its working directory is {@code regression/}. */
final class Upkeep {
    private Upkeep() {}

    /** Takes {@code all}, or some of {@code rounds}, {@code recall} and {@code soak}, separated by commas. */
    public static void main(String[] arguments) throws IOException, SQLException, InterruptedException {
        List<String> known = List.of("rounds", "recall", "soak");
        List<String> parts =
                arguments[0].equals("all") ? known : Splitter.on(',').splitToList(arguments[0]);
        checkArgument(known.containsAll(parts), "Give all, or some of %s", known);
        Points glove = Glove.load(Files.createDirectories(Performance.cache()));
        Path root = Files.createTempDirectory("squire-upkeep");
        try (Cluster cluster = Cluster.start(root, options -> options.jvm(List.of()));
                Sql sql = cluster.connect()) {
            Words words = new Words(glove, cluster, sql);
            for (String part : parts) {
                System.out.println(
                        switch (part) {
                            case "rounds" -> new Rounds(words).measure();
                            case "recall" -> targets(words);
                            default -> new Soak(words).measure();
                        });
            }
        } finally {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private static Markdown targets(Words words) throws IOException, SQLException {
        Markdown table = new Markdown(
                "target_recall", "Target", "Statement", "Settings", "Held-out queries", "CHECK INDEX", "Median search");
        words.create("tuned", words.rows());
        for (double target : List.of(0.9, 0.95, 0.99)) {
            double seconds = words.seconds(
                    "CREATE OR REPLACE INDEX i ON tuned (vector) USING ANN PROPERTIES ('metric'='l2', 'target_recall'='"
                            + target + "')");
            HeldOut.Result searches = words.search(List.of("tuned"), "").get(0);
            table.row(
                    "%s | %.1f s | %s | %.3f | %s | %.1f ms",
                    target,
                    seconds,
                    words.health("tuned").get("SEARCH_SETTINGS"),
                    searches.recall(),
                    words.sql().row("CHECK INDEX i ON tuned").get("Recall"),
                    searches.medianMs());
        }
        return table;
    }
}
