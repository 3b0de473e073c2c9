package io.squire.regression.bench;

import io.squire.cli.local.LocalCluster;
import io.squire.common.config.Config;
import io.squire.fe.FeCore;
import io.squire.fe.admission.Admission;
import io.squire.fe.admission.Decider;
import io.squire.fe.admission.Decision;
import io.squire.fe.admission.IndexCommand;
import io.squire.fe.admission.IndexPlan;
import io.squire.fe.audit.Caller;
import io.squire.fe.catalog.TableName;
import io.squire.fe.config.FeConfig;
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

/** Admission and its parts, from a frontend core in this JVM to a backend process. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 5, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(1)
public class AdmissionBenchmark {
    private FeCore core;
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
                        "meta_dir",
                        cluster.root().resolve("meta").toString(),
                        "audit_log_dir",
                        cluster.root().toString()));
        core = FeCore.start(config, Clock.systemUTC());
        budget = Budget.start(Clock.systemUTC(), Duration.ofDays(1));
        core.catalogs()
                .create(
                        new Caller("root", 1, budget),
                        "c",
                        false,
                        List.of(
                                Map.entry("type", "lance"),
                                Map.entry("warehouse", cluster.warehouse().toString())));
        TableName table = new TableName("c", "default", cluster.newTable());
        admission = new Admission(core.state(), core.metadata(), config);
        command = new IndexCommand.Create(
                table, "i", true, false, List.of(List.of("x")), Optional.of("BTREE"), List.of());
        plan = admit().plan();
        described = core.metadata().withIndexes(table, budget).described();
    }

    @TearDown
    public void stop() {
        core.close();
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
        return core.rpc().any("", budget, BackendService.Iface::heartbeat).value();
    }
}
