package io.squire.regression.bench;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import io.squire.common.index.IndexKind;
import io.squire.common.index.VectorSizing;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Times each type of index that LanceDB builds too, with each side's defaults, but Squire's number of partitions. */
final class BuildTimes {
    /** A build of less than this is repeated, and its median counts. */
    private static final double QUICK_MILLIS = 2000;

    private static final List<Type> TYPES = List.of(
            new Type("IVF_PQ", "ivfPq", "vector"),
            new Type("IVF_FLAT", "ivfFlat", "vector"),
            new Type("IVF_RQ", "ivfRq", "vector"),
            new Type("IVF_HNSW_SQ", "hnswSq", "vector"),
            new Type("BTREE", "btree", "price"),
            new Type("BITMAP", "bitmap", "pos"),
            new Type("INVERTED", "fts", "text"));

    private record Type(String name, String inLanceDb, String column) {}

    private BuildTimes() {}

    static void run(WordNet table, Results results, Path scratch) throws Exception {
        try (Server squire = new Server(scratch, Optional.empty(), "");
                LanceDbDriver driver = new LanceDbDriver()) {
            // A service is up before its first job comes.
            Thread.sleep(Duration.ofSeconds(15).toMillis());
            for (Type type : TYPES) {
                table.copyTo(squire.warehouse, type.inLanceDb());
                LanceDbTable copy = driver.open(table.copyTo(scratch, type.inLanceDb()));
                boolean vector = type.column().equals("vector");
                int partitions = VectorSizing.defaultPartitions(IndexKind.valueOf(type.name()), table.rows());
                String statement = "CREATE OR REPLACE INDEX i ON %s (%s) USING %s"
                        .formatted(type.inLanceDb(), type.column(), type.name());
                List<Map<String, ?>> request = List.of(Map.of(
                        "index",
                        Map.of(
                                "name",
                                "i",
                                "column",
                                type.column(),
                                "type",
                                type.inLanceDb(),
                                "options",
                                vector ? Map.of("numPartitions", partitions) : Map.of())));
                double first = type.equals(TYPES.get(0)) ? squire.time(statement) : Double.NaN;
                double theirs = median(
                        () -> copy.time(request, 1, Map.of("options", Map.of())).medianMillis());
                double ours = median(() -> squire.time(statement));
                if (Double.isNaN(first)) {
                    results.add("Build " + type.name(), "SQL", ours, theirs, "");
                } else {
                    results.add("Build " + type.name(), "SQL", ours, theirs, besideFaiss(table, partitions, scratch));
                    results.add("Build " + type.name() + ", a cluster's first", "SQL", first, theirs, "");
                }
                // A client's own time shows only beside a quick build.
                if (ours < QUICK_MILLIS) {
                    results.add(
                            "Build " + type.name(),
                            "`db://`",
                            median(() -> squire.timeRemote(driver, type.inLanceDb(), request)
                                    .medianMillis()),
                            theirs,
                            "");
                }
            }
        }
    }

    /** Faiss gets as many rows, but its copies have no noise. */
    private static String besideFaiss(WordNet table, int partitions, Path scratch) throws IOException {
        if (System.getProperty("squire.faiss") == null) {
            return "";
        }
        List<float[]> distinct = table.vectors();
        List<float[]> rows = Lists.transform(
                IntStream.range(0, (int) table.rows()).boxed().toList(), row -> distinct.get(row % distinct.size()));
        try (Faiss faiss = new Faiss("build", rows, rows.subList(0, 1), partitions, scratch)) {
            return String.format(Locale.ROOT, "Faiss takes %.1f s", faiss.buildMillis / 1e3);
        }
    }

    private static double median(Callable<Double> build) throws Exception {
        double first = build.call();
        return first > QUICK_MILLIS ? first : Quantiles.median().compute(first, build.call(), build.call());
    }
}
