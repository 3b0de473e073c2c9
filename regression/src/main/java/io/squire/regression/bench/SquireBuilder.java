package io.squire.regression.bench;

import com.google.common.io.MoreFiles;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalNode;
import io.squire.cli.local.LocalOptions;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The whole SQL statement, through Connector/J, on a cluster as {@code squire local} starts it. */
final class SquireBuilder implements Builder {
    private static final Pattern PHASE = Pattern.compile("(sampling|training|encoding|writing) ([0-9.]+) s");

    private final Workload workload;
    private final LocalCluster cluster;
    private Map<String, Double> earlier = Map.of();
    private String table = "";

    private SquireBuilder(Workload workload, Path root, int backends) throws IOException {
        this.workload = workload;
        this.cluster = LocalCluster.start(LocalOptions.in(root.resolve("cluster"))
                .backends(backends)
                .warehouse(root.resolve(BuildBenchmark.WAREHOUSE).toString()));
    }

    static SquireBuilder onAllCores(Workload workload, Path root) throws IOException {
        return new SquireBuilder(workload, root, 1);
    }

    /** Each backend has one core, which it shares with its workers. */
    static SquireBuilder pinned(Workload workload, Path root, int backends) throws IOException {
        SquireBuilder builder = new SquireBuilder(workload, root, backends);
        try {
            for (int core = 0; core < backends; core++) {
                pin(builder.cluster.backends().get(core).process(), core);
            }
        } catch (IOException | RuntimeException e) {
            builder.close();
            throw e;
        }
        return builder;
    }

    static void pin(ProcessHandle backend, int core) throws IOException {

        confine(backend, core);
        // A worker counts its cores when it starts, so the first build has to start another.
        backend.children().forEach(ProcessHandle::destroyForcibly);
    }

    static void confine(ProcessHandle process, int core) throws IOException {
        Programs.run(
                "taskset", "--all-tasks", "--cpu-list", "--pid", Integer.toString(core), Long.toString(process.pid()));
    }

    @Override
    public void open(Path dataset) throws IOException {
        table = MoreFiles.getNameWithoutExtension(dataset);
        earlier = logged();
        // Loading the driver is no part of the statement.
        try (Sql sql = Sql.connect(LocalCluster.HOST, cluster.queryPort())) {
            sql.run("SELECT 1");
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void build() throws SQLException {
        try (Sql sql = Sql.connect(LocalCluster.HOST, cluster.queryPort())) {
            sql.run("""
                    CREATE INDEX i ON lance.`default`.%s (`%s`) USING ANN PROPERTIES (
                        'index_type'='IVF_PQ', 'metric'='%s', 'num_partitions'='%d', 'num_sub_vectors'='%d')""".formatted(table, Corpus.COLUMN, workload.metric, workload.partitions, workload.subVectors));
        }
    }

    @Override
    public List<ProcessHandle> workers() {
        return cluster.backends().stream()
                .flatMap(backend -> backend.process().children())
                .toList();
    }

    @Override
    public Map<String, Double> phases() throws IOException {
        Map<String, Double> phases = logged();
        earlier.forEach((phase, seconds) -> phases.merge(phase, -seconds, Double::sum));
        if (phases.isEmpty()) {
            throw new IOException("no backend has logged the phases of its build");
        }
        return phases;
    }

    @Override
    public void close() throws IOException {
        cluster.close();
    }

    /** Summed over all builds and backends. */
    private Map<String, Double> logged() throws IOException {
        Map<String, Double> seconds = new TreeMap<>();
        for (LocalNode backend : cluster.backends()) {
            PHASE.matcher(Files.readString(backend.log()))
                    .results()
                    .forEach(phase -> seconds.merge(phase.group(1), Double.valueOf(phase.group(2)), Double::sum));
        }
        return seconds;
    }
}
