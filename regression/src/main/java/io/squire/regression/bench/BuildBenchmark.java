package io.squire.regression.bench;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.data.Datasets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.lance.Dataset;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Timeout;
import org.openjdk.jmh.annotations.Warmup;

/** One IVF_PQ build on a fresh copy of a dataset. {@link Performance} chooses the parameters. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
@Timeout(time = 1, timeUnit = TimeUnit.HOURS)
@Fork(1)
public class BuildBenchmark {
    static final String WAREHOUSE = "warehouse";

    @Param("TINY")
    public Workload workload = Workload.TINY;

    @Param("SQUIRE")
    public Contender contender = Contender.SQUIRE;

    private final Path cache = Performance.cache();
    private final Stopwatch clock = Stopwatch.createUnstarted();
    private Path root;
    private Corpus corpus;
    private Builder builder;
    private Path dataset;
    private Meter meter;
    private int shots;

    @Setup
    @Initializer
    public void start() throws IOException {
        corpus = workload.corpus(cache);
        root = Files.createTempDirectory(cache, "run");
        Files.createDirectory(root.resolve(WAREHOUSE));
        builder = contender.start(workload, root);
    }

    @Setup(Level.Iteration)
    @Initializer
    public void open() throws IOException {
        dataset = root.resolve(WAREHOUSE).resolve("t" + ++shots + ".lance");
        corpus.copyTo(dataset);
        builder.open(dataset);
        Meter.awaitIdle();
        meter = new Meter(builder.workers());
    }

    @Benchmark
    public void build() throws IOException, SQLException {
        clock.reset().start();
        builder.build();
        clock.stop();
    }

    @TearDown(Level.Iteration)
    public void record() throws IOException {
        Meter.Usage usage = meter.stop();
        Double recall = shots == 1 && corpus.hasQueries() ? corpus.recall(dataset, workload.metric) : null;
        try (Dataset indexed = Datasets.open(dataset)) {
            double seconds = clock.elapsed().toMillis() / 1e3;
            Performance.results()
                    .add(new Shot(
                            workload,
                            contender,
                            seconds,
                            recall,
                            indexed.getIndexes().size(),
                            builder.phases(),
                            usage));
        }
    }

    @TearDown
    public void stop() throws IOException {
        builder.close();
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
