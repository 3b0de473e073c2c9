package io.squire.regression.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

    private static void measureKernel(ResultFile results) throws IOException, RunnerException {
        for (RunResult run : new Runner(options(KernelBenchmark.class, results).build()).run()) {
            String shape = run.getParams().getParam("shape");
            double gflops = run.getPrimaryResult().getScore();
            results.add(
                    shape == null ? new Rate("Plain FMA", true, gflops) : new Rate("Kernel, " + shape, false, gflops));
        }
    }

    private static ChainedOptionsBuilder options(Class<?> benchmark, ResultFile results) {
        return new OptionsBuilder()
                .include(benchmark.getName())
                .jvmArgsPrepend("-D" + RESULTS + "=" + results.path())
                .shouldFailOnError(true);
    }
}
