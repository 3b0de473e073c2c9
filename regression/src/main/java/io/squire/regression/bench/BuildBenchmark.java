package io.squire.regression.bench;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.be.dataset.Batches;
import io.squire.regression.data.Datasets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;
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
    private static final int READ_ROWS = 8192;

    @Param("TINY")
    public Workload workload = Workload.TINY;

    @Param("SQUIRE")
    public Contender contender = Contender.SQUIRE;

    /** The seconds after which a peer is stopped; 0 for never. */
    @Param("0")
    public double limit;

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
        builder = contender.start(workload, root, limit);
    }

    @Setup(Level.Iteration)
    @Initializer
    public void open() throws IOException {
        dataset = root.resolve(WAREHOUSE).resolve("t" + ++shots + ".lance");
        corpus.copyTo(dataset);
        builder.open(dataset);
        Meter.awaitIdle(builder.workers());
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
        if (contender.isPeer()) {
            builder.close();
        }
        try (Dataset indexed = Datasets.open(dataset)) {
            int segments = indexed.getIndexes().size();
            double seconds = clock.elapsed().toMillis() / 1e3;
            if (segments == 0 && (limit == 0 || seconds < limit - 0.01)) {
                throw new IOException(contender.title + " ended without an index");
            }
            Double recall =
                    segments > 0 && shots == 1 && corpus.hasQueries() ? corpus.recall(dataset, workload.metric) : null;
            Map<String, Double> phases = new TreeMap<>(builder.phases());
            if (contender == Contender.SQUIRE) {
                phases.put("reading", secondsToRead(indexed));
            }
            Performance.results().add(new Shot(workload, contender, seconds, recall, segments, phases, usage));
        }
    }

    /** Lance reads the vectors while Squire encodes them, so its part of that phase is timed apart. */
    private double secondsToRead(Dataset dataset) throws IOException {
        clock.reset().start();
        ScanOptions.Builder options = new ScanOptions.Builder()
                .columns(List.of(Corpus.COLUMN))
                .withRowId(true)
                .batchSize(READ_ROWS);
        try (Batches batches = Batches.scan(dataset, options)) {
            while (batches.next()) {}
        }
        return clock.elapsed().toMillis() / 1e3;
    }

    @TearDown
    public void stop() throws IOException {
        builder.close();
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
