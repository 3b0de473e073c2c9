package io.squire.regression.bench;

import io.squire.cli.local.LocalCluster;
import io.squire.common.config.Config;
import io.squire.fe.Frontend;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.config.FeConfig;
import io.squire.fe.index.Admission;
import io.squire.fe.index.Decider;
import io.squire.fe.index.Decision;
import io.squire.fe.index.IndexCommand;
import io.squire.fe.job.Services;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import io.squire.thrift.BackendService;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.THeartbeatResult;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Admission and its parts, from a frontend in this JVM to a backend process. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 5, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(1)
public class AdmissionBenchmark {
    private Frontend frontend;
    private Services core;
    private Admission admission;
    private Budget budget;
    private IndexCommand command;
    private IndexPlan plan;
    private TDescribeResult described;

    @Setup
    @Initializer
    public void start(RunningCluster cluster) throws IOException {
        Config config = Config.of(
                FeConfig.KEYS,
                Map.of(
                        "backends",
                        LocalCluster.HOST + ":"
                                + cluster.nodes().backends().get(0).port(),
                        "cluster_secret_file",
                        cluster.nodes().secretFile().toString(),
                        "edit_log_port",
                        "0",
                        "query_port",
                        "0",
                        "http_port",
                        "0",
                        "meta_dir",
                        cluster.root().resolve("meta").toString(),
                        "audit_log_dir",
                        cluster.root().toString()));
        frontend = Frontend.start(config, Clock.systemUTC());
        core = frontend.services();
        budget = Budget.start(Clock.systemUTC(), Duration.ofDays(1));
        core.journal()
                .append(new Change.CatalogSaved(new Catalog(
                        1,
                        "c",
                        Map.of("type", "lance", "warehouse", cluster.warehouse().toString()),
                        0)))
                .join()
                .report("SHOW CATALOGS");
        TableName table = new TableName("c", "default", cluster.newTable());
        admission = new Admission(core.state(), core.metadata(), config);
        command = new IndexCommand.Create(
                table, "i", true, false, List.of(List.of("x")), Optional.of("BTREE"), List.of());
        plan = admit().plan();
        described = core.metadata().withIndexes(table, budget).described();
    }

    @TearDown
    public void stop() {
        frontend.close();
    }

    /** All checks, with the read of a fresh snapshot. */
    @Benchmark
    public Admission.Admitted admit() {
        return admission.admit(command, budget);
    }

    /** The decision alone, on a snapshot in hand. */
    @Benchmark
    public Decision decide() {
        return Decider.decide(plan, described);
    }

    /** A call that does no work, with the borrowing and validation of its pooled connection. */
    @Benchmark
    public THeartbeatResult rpcRoundTrip() {
        return new BackendRpc(core.link())
                .any("", budget, BackendService.Iface::heartbeat)
                .value();
    }
}
