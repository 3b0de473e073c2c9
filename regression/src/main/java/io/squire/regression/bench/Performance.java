package io.squire.regression.bench;

import io.squire.be.train.KernelJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs the chosen cases on JMH, and writes the tables and the plot. Its working directory is {@code regression/}. */
final class Performance {
    private static final String CACHE = "squire.performance.cache";
    private static final String RESULTS = "squire.performance.results";
    private static final Path FOLDER = Path.of("target/performance").toAbsolutePath();

    private Performance() {}

    /** Takes {@code all}, or cases separated by commas, or {@code report} to measure nothing. */
    public static void main(String[] arguments) throws IOException, RunnerException {
        List<Case> cases = arguments[0].equals("report") ? List.of() : Case.named(arguments[0]);
        Files.createDirectories(FOLDER);
        for (Case chosen : cases) {
            ResultFile results = chosen.resultsIn(FOLDER);
            Files.deleteIfExists(results.path());
            if (chosen == Case.KERNEL) {
                measureKernel(results);
            }
            for (Case.Run run : chosen.runs) {
                // Made here, the data leaves no garbage and no work behind in the measuring process.
                run.workload().corpus(cache());
                new Runner(options(BuildBenchmark.class, results)
                                .param("workload", run.workload().name())
                                .param("contender", run.contender().name())
                                .param(
                                        "limit",
                                        Double.toString(
                                                run.patience() == 0 ? 0 : run.patience() * squireSeconds(results)))
                                .measurementIterations(run.shots())
                                .build())
                        .run();
                Report.write(FOLDER);
            }
        }
        System.out.println(Report.write(FOLDER) + "The tables, the plot and every measurement are in " + FOLDER);
    }

    static Path cache() {
        return Path.of(System.getProperty(CACHE, "target/performance-cache")).toAbsolutePath();
    }

    static ResultFile results() {
        return new ResultFile(Path.of(System.getProperty(RESULTS, "target/builds.jsonl")));
    }

    /** Squire comes first in every race. */
    private static double squireSeconds(ResultFile results) throws IOException {
        return Series.of(results.read(Shot.class)).get(0).seconds();
    }

    private static void measureKernel(ResultFile results) throws IOException, RunnerException {
        // As a worker's JVM is set up.
        String[] jvm = Stream.concat(KernelJvm.options().stream(), Stream.of("-XX:+UseSerialGC"))
                .toArray(String[]::new);
        for (RunResult run : new Runner(options(KernelBenchmark.class, results)
                        .jvmArgsAppend(jvm)
                        .build())
                .run()) {
            double operations = total(run, "operations");
            results.add(new Rate(
                    run.getParams().getParam("shape"),
                    operations / total(run, "kernelNanos"),
                    operations / total(run, "fmaNanos")));
        }
    }

    private static double total(RunResult run, String counter) {
        return Objects.requireNonNull(run.getSecondaryResults().get(counter)).getScore();
    }

    private static ChainedOptionsBuilder options(Class<?> benchmark, ResultFile results) {
        return new OptionsBuilder()
                .include(benchmark.getName())
                .jvmArgsPrepend("-D" + RESULTS + "=" + results.path())
                .shouldFailOnError(true);
    }
}
