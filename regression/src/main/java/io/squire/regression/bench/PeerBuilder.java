package io.squire.regression.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lance or LanceDB in a process of its own, which has started and opened the dataset before the clock runs. */
final class PeerBuilder implements Builder {
    static final int LIGHT_ITERATIONS = 10;
    static final int LIGHT_SAMPLE_RATE = 32;

    private final Function<String, List<String>> command;
    private final Path scratch;
    private final double limit;
    private @Nullable Process process;

    private PeerBuilder(Function<String, List<String>> command, Path scratch, double limit) {
        this.limit = limit;
        this.command = command;
        this.scratch = scratch;
    }

    static PeerBuilder lance(Workload workload, boolean light, Path scratch, double limit) {
        return new PeerBuilder(
                dataset -> List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LancePeer.class.getName(),
                        dataset,
                        workload.name(),
                        Boolean.toString(light)),
                scratch,
                limit);
    }

    static PeerBuilder lanceDb(Workload workload, boolean light, Path scratch, double limit) throws IOException {
        Map<String, Object> options = new HashMap<>(Map.of(
                "numPartitions", workload.partitions,
                "numSubVectors", workload.subVectors,
                "distanceType", workload.metric.toString()));
        if (light) {
            options.putAll(Map.of("maxIterations", LIGHT_ITERATIONS, "sampleRate", LIGHT_SAMPLE_RATE));
        }
        return lanceDb(new ObjectMapper().writeValueAsString(options), scratch, limit);
    }

    /** Takes LanceDB's options for IVF_PQ. */
    static PeerBuilder lanceDb(String json, Path scratch, double limit) throws IOException {
        Programs.run("lancedb/install");
        return new PeerBuilder(
                dataset -> List.of("node", "lancedb/build.mjs", dataset, Corpus.COLUMN, json), scratch, limit);
    }

    @Override
    public void open(Path dataset) throws IOException {
        close();
        ProcessBuilder peer =
                new ProcessBuilder(command.apply(dataset.toString())).redirectError(ProcessBuilder.Redirect.INHERIT);
        // Left alone, Lance keeps two cores free, which would halve its speed on a small host.
        peer.environment()
                .put("LANCE_CPU_THREADS", Integer.toString(Runtime.getRuntime().availableProcessors()));
        peer.environment().put("TMPDIR", scratch.toString());
        process = peer.start();
        expect("ready");
    }

    @Override
    public void build() throws IOException {
        OutputStream input = Objects.requireNonNull(process).getOutputStream();
        input.write('\n');
        input.flush();
        Future<Boolean> done = ForkJoinPool.commonPool().submit(() -> {
            expect("done");
            return true;
        });
        try {
            Uninterruptibles.getUninterruptibly(
                    done, limit == 0 ? Duration.ofDays(1) : Duration.ofMillis((long) (limit * 1e3)));
        } catch (TimeoutException e) {
            // It is ended once its use of the processor has been read.
        } catch (ExecutionException e) {
            throw new IOException(e);
        }
    }

    @Override
    public List<ProcessHandle> workers() {
        return Stream.ofNullable(process).map(Process::toHandle).toList();
    }

    @Override
    public Map<String, Double> phases() {
        return Map.of();
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    private void expect(String word) throws IOException {
        String line = Objects.requireNonNull(process)
                .inputReader(StandardCharsets.UTF_8)
                .readLine();
        if (!word.equals(line)) {
            throw new IOException("the peer did not say '" + word + "', but " + (line == null ? "ended" : line));
        }
    }
}
