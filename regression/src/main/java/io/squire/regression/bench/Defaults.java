package io.squire.regression.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.Quantiles;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a user gets from GloVe without tuning anything: the build beside an earlier release's, and searches without
 * options, also on the index that LanceDB builds by default. Its working directory is {@code regression/}.
 */
final class Defaults {
    private static final int WARM_UPS = 2;
    private static final int BUILDS = 5;
    /** Probing every partition is slow, and its median needs no more. */
    private static final int TIMED_QUERIES = 200;

    private final Corpus glove;
    private final Path warehouse;
    private final Sql sql;
    private final Markdown builds = new Markdown("Default builds", "Metric", "Build", "Earlier release", "Ratio");
    private final Markdown searches = new Markdown(
            "Default searches",
            "Index",
            "Settings",
            "Estimate",
            "Held-out queries",
            "Median",
            "Every partition",
            "Ratio");

    private Defaults(Corpus glove, Path warehouse, Sql sql) {
        this.glove = glove;
        this.warehouse = warehouse;
        this.sql = sql;
    }

    /** Takes the folder of an earlier release's unpacked package. */
    public static void main(String[] arguments) throws IOException, SQLException {
        Path cache = Files.createDirectories(Performance.cache());
        Corpus glove = Workload.GLOVE_L2.corpus(cache);
        Path lanceDbs = indexedByLanceDb(glove, cache);
        // Copies of the corpus are hard links, so they stay on its file system.
        Path root = Files.createTempDirectory(cache, "defaults");
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        // These are the figures of searches through Lance.
        Files.writeString(
                Files.createDirectories(root.resolve("now/conf")).resolve("be.conf"), "resident_memory_limit = 0");
        try (LocalProcess now = LocalProcess.start(Optional.empty(), root.resolve("now"), warehouse, 1, "");
                Sql sql = now.connect()) {
            Defaults defaults = new Defaults(glove, warehouse, sql);
            try (LocalProcess earlier = LocalProcess.start(
                            Optional.of(Path.of(arguments[0])), root.resolve("earlier"), warehouse, 1, "");
                    Sql earlierSql = earlier.connect()) {
                for (Metric metric : Metric.values()) {
                    defaults.build(metric, earlierSql);
                }
            }
            for (Metric metric : Metric.values()) {
                defaults.search("now_" + metric, metric, "Squire's, " + metric);
            }
            Corpus.copy(lanceDbs, warehouse.resolve("lancedbs.lance"));
            defaults.search("lancedbs", Metric.L2, "LanceDB's, l2");
            System.out.print(defaults.builds.toString() + defaults.searches);
        } finally {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    /** Kept in the cache, since it takes a minute. */
    private static Path indexedByLanceDb(Corpus glove, Path cache) throws IOException {
        Path indexed = cache.resolve("glove-lancedb.lance");
        if (!Files.exists(indexed)) {
            Path scratch = Files.createTempDirectory(cache, "partial");
            Path partial = scratch.resolve("glove.lance");
            glove.copyTo(partial);
            try (PeerBuilder lanceDb = PeerBuilder.lanceDb("{}", scratch, 0)) {
                lanceDb.open(partial);
                lanceDb.build();
            }
            Files.move(partial, indexed);
            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return indexed;
    }

    /** The releases take turns. */
    private void build(Metric metric, Sql earlier) throws IOException, SQLException {
        glove.copyTo(warehouse.resolve("now_" + metric + ".lance"));
        glove.copyTo(warehouse.resolve("earlier_" + metric + ".lance"));
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int round = 0; round < WARM_UPS + BUILDS; round++) {
            ours.add(seconds(sql, "now_" + metric, metric));
            theirs.add(seconds(earlier, "earlier_" + metric, metric));
        }
        double now = Quantiles.median().compute(ours.subList(WARM_UPS, ours.size()));
        double before = Quantiles.median().compute(theirs.subList(WARM_UPS, theirs.size()));
        builds.row("%s | %.2f s | %.2f s | %.2f", metric, now, before, now / before);
    }

    private static double seconds(Sql sql, String table, Metric metric) throws SQLException {
        long start = System.nanoTime();
        sql.run("CREATE OR REPLACE INDEX i ON lance.`default`.%s (vector) USING ANN%s"
                .formatted(table, metric == Metric.L2 ? "" : " PROPERTIES ('metric'='" + metric + "')"));
        return (System.nanoTime() - start) / 1e9;
    }

    private void search(String table, Metric metric, String label) throws SQLException {
        Row index = sql.row("SELECT * FROM information_schema.lance_indexes WHERE TABLE_NAME = '" + table + "'");
        HeldOut queries = glove.heldOut(metric);
        HeldOut.Search plain = new HeldOut.Search(table, ", 'metric'='" + metric + "'");
        double recall = queries.run(sql, List.of(plain), 1).get(0).recall();
        // No refining, so that this is no slower than it has to be.
        HeldOut.Search every =
                new HeldOut.Search(table, ", 'metric'='" + metric + "', 'nprobes'='4096', 'refine_factor'='1'");
        List<HeldOut.Result> timed = queries.first(TIMED_QUERIES).run(sql, List.of(plain, every), 2);
        searches.row(
                "%s | %s | %s | %.3f | %.1f ms | %.1f ms | %.2f",
                label,
                index.get("SEARCH_SETTINGS"),
                index.get("LAST_RECALL"),
                recall,
                timed.get(0).medianMs(),
                timed.get(1).medianMs(),
                timed.get(0).medianMs() / timed.get(1).medianMs());
    }
}
