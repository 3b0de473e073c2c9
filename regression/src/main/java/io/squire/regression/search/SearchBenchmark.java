package io.squire.regression.search;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalOptions;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.lance.Dataset;

/** Compares searches through MySQL with direct Lance calls, streams a large result, and prints the tables of docs/search.md. */
final class SearchBenchmark {
    private static final int DIMENSION = 128;
    private static final int PARTITIONS = 256;
    private static final int PROBES = 20;
    private static final int TURNS = 5;

    private final Size size;
    private final LocalCluster cluster;
    private final Dataset points;
    private final ExecutorService threads;
    private final List<float[]> queries;

    /** @param unit how long each side is measured at one number of connections */
    private record Size(int vectors, long streamedRows, Duration unit) {}

    private SearchBenchmark(Size size, LocalCluster cluster, Dataset points, ExecutorService threads) {
        this.size = size;
        this.cluster = cluster;
        this.points = points;
        this.threads = threads;
        this.queries = IntStream.range(0, Load.QUERIES)
                .mapToObj(i -> Column.vectorAt(-1L - i, DIMENSION))
                .toList();
    }

    static void run(Path root, boolean trial) throws Exception {
        Size size = trial
                ? new Size(30_000, 500_000, Duration.ofSeconds(2))
                : new Size(200_000, 10_000_000, Duration.ofSeconds(10));
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (LocalCluster cluster = LocalCluster.start(LocalOptions.in(root.resolve("cluster"))
                .warehouse(warehouse.toString())
                .jvm(List.of("-Xmx512m")))) {
            try (Dataset points = indexedPoints(cluster, warehouse.resolve("points.lance"), size.vectors())) {
                new SearchBenchmark(size, cluster, points, threads).search();
            }
            System.out.println("\n| Rows | Text | Time | Peak FE memory | Peak BE memory |\n|---|---|---|---|---|");
            System.out.println(SlowClient.stream(cluster, warehouse, size.streamedRows(), size.unit()));
        } finally {
            threads.shutdownNow();
        }
    }

    private static Dataset indexedPoints(LocalCluster cluster, Path path, int rows) throws IOException, SQLException {
        Table.of(Column.bigint("id", row -> row), Column.vector("v", DIMENSION)).create(path, rows);
        try (Sql sql = Sql.connect(LocalCluster.HOST, cluster.queryPort())) {
            sql.run("CREATE INDEX nearby ON lance.`default`.points (v) USING ANN PROPERTIES ('index_type'='IVF_PQ',"
                    + " 'num_partitions'='" + PARTITIONS + "', 'num_sub_vectors'='16')");
        }
        return Datasets.open(path);
    }

    private void search() throws Exception {
        checkBothSidesAgree();
        // A search of one probe is the cheapest way to get the Java code of both sides compiled.
        measure(4, 1, size.unit().multipliedBy(3), size.unit().multipliedBy(2));
        System.out.println(
                "| Probes | Connections | Searches | Median, MySQL | Median, Lance | Ratio | p99, MySQL | p99, Lance"
                        + " | Searches/s, MySQL | Searches/s, Lance |\n" + "|---".repeat(10) + "|");
        for (int connections : List.of(1, 16, 256)) {
            System.out.println(measure(connections, PROBES, size.unit(), size.unit()));
        }
        System.out.println(measure(1, 1, size.unit().dividedBy(2), size.unit().dividedBy(2)));
    }

    /** Also loads every partition that will be probed into the caches of both. */
    private void checkBothSidesAgree() throws Exception {
        try (Searcher mysql = new MysqlSearcher(connect(), statements(PROBES));
                Searcher direct = new DirectSearcher(points, queries, PROBES);
                Sql sql = connect()) {
            if (!sql.rows("EXPLAIN " + statements(PROBES).get(0)).toString().contains("index=nearby")) {
                throw new IllegalStateException("the search uses no index");
            }
            for (int query = 0; query < Load.QUERIES; query++) {
                // Rows at equal distances may come in either order.
                if (!Lists.transform(mysql.nearest(query), Searcher.Hit::distance)
                        .equals(Lists.transform(direct.nearest(query), Searcher.Hit::distance))) {
                    throw new IllegalStateException("the two sides disagree on query " + query);
                }
            }
        }
    }

    /** The sides take turns, so that a busy moment of the machine hits both. Gives a row of the result table. */
    @CanIgnoreReturnValue
    private String measure(int connections, int probes, Duration mysqlTime, Duration directTime) throws Exception {
        List<String> statements = statements(probes);
        List<Searcher> clients = new ArrayList<>();
        try {
            while (clients.size() < connections) {
                clients.add(new MysqlSearcher(connect(), statements));
            }
            Load mysql = new Load(clients);
            Load direct = new Load(Collections.nCopies(connections, new DirectSearcher(points, queries, probes)));
            int turns = connections == 1 ? 4 * TURNS : TURNS;
            for (int turn = 0; turn < turns; turn++) {
                mysql.run(threads, mysqlTime.dividedBy(turns));
                direct.run(threads, directTime.dividedBy(turns));
            }
            return String.format(
                    Locale.ROOT,
                    "| %d | %d | %,d | %.2f ms | %.2f ms | %.2f | %.1f ms | %.1f ms | %.0f | %.0f |",
                    probes,
                    connections,
                    mysql.searches(),
                    mysql.millisAt(50),
                    direct.millisAt(50),
                    mysql.millisAt(50) / direct.millisAt(50),
                    mysql.millisAt(99),
                    direct.millisAt(99),
                    mysql.perSecond(),
                    direct.perSecond());
        } finally {
            for (Searcher client : clients) {
                client.close();
            }
        }
    }

    private List<String> statements(int probes) {
        return queries.stream()
                .map(query -> MysqlSearcher.statement(query, probes, ""))
                .toList();
    }

    private Sql connect() throws SQLException {
        return Sql.connect(LocalCluster.HOST, cluster.queryPort());
    }
}
