package io.squire.regression.bench;

import io.squire.cli.local.LocalCluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A warm replace of a BTREE on 4,096 rows: as a client sees it, and as the one Lance call that does the same. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 5, time = 2)
@Measurement(iterations = 10, time = 2)
@Fork(1)
public class ReplaceIndexBenchmark {
    private Sql sql;
    private String statement;
    private OutsideWriter lance;

    /** Each replace adds a version, and a long history slows both sides, so each iteration has a new table. */
    @Setup(Level.Iteration)
    @Initializer
    public void connect(RunningCluster cluster) throws IOException, SQLException {
        String table = cluster.newTable();
        statement = "CREATE OR REPLACE INDEX i ON lance.`default`." + table + " (x) USING BTREE";
        lance = new OutsideWriter(cluster.dataset(table), Table.numbers());
        sql = Sql.connect(LocalCluster.HOST, cluster.nodes().queryPort());
    }

    @TearDown(Level.Iteration)
    public void disconnect() throws SQLException {
        sql.close();
    }

    @Benchmark
    public void throughSql() throws SQLException {
        sql.run(statement);
    }

    @Benchmark
    public void directLance() {
        lance.createIndex("i", "x");
    }
}
