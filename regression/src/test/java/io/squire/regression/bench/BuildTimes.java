package io.squire.regression.bench;

import com.google.common.math.Quantiles;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

/** Times each type of index that LanceDB builds too, with each side's defaults. */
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
            for (Type type : TYPES) {
                table.copyTo(squire.warehouse, type.inLanceDb());
                LanceDbTable copy = driver.open(table.copyTo(scratch, type.inLanceDb()));
                String statement = "CREATE OR REPLACE INDEX i ON %s (%s) USING %s"
                        .formatted(type.inLanceDb(), type.column(), type.name());
                List<Map<String, ?>> request = List.of(Map.of(
                        "index",
                        Map.of("name", "i", "column", type.column(), "type", type.inLanceDb(), "options", Map.of())));
                double first = type.equals(TYPES.get(0)) ? squire.time(statement) : Double.NaN;
                double theirs = median(
                        () -> copy.time(request, 1, Map.of("options", Map.of())).medianMillis());
                if (!Double.isNaN(first)) {
                    results.add("Build " + type.name() + ", a cluster's first", "SQL", first, theirs, "");
                }
                results.add("Build " + type.name(), "SQL", median(() -> squire.time(statement)), theirs, "");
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

    private static double median(Callable<Double> build) throws Exception {
        double first = build.call();
        return first > QUICK_MILLIS ? first : Quantiles.median().compute(first, build.call(), build.call());
    }
}
