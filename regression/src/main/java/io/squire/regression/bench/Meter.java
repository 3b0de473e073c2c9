package io.squire.regression.bench;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.regression.cluster.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Watches processor time and memory during one build, through Linux's /proc. */
final class Meter {
    private static final double TICKS_PER_SECOND = 100;
    private static final int SAMPLE_MILLIS = 100;

    /**
     * @param ownCpu the processor seconds of this process and those under it
     * @param otherCpu those of all other processes and of the hypervisor, which disturb the measurement
     * @param dataMib the most that one worker had allocated, which is what its cap counts
     * @param capMib 0 if there is none
     */
    record Usage(double ownCpu, double otherCpu, long residentMib, long dataMib, long capMib) {}

    private final List<ProcessHandle> workers;
    private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setDaemon(true).build());
    private final double ownBefore = ownSeconds();
    private final double allBefore = allSeconds();
    private final Future<?> sampling;
    private long residentKib;
    private long dataKib;
    private long capBytes;

    Meter(List<ProcessHandle> workers) throws IOException {
        this.workers = workers;
        this.sampling = sampler.scheduleWithFixedDelay(this::sample, 0, SAMPLE_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Waits until the processes under this one have finished starting, and the workers warming up. */
    static void awaitIdle(List<ProcessHandle> workers) {
        AtomicReference<Double> last = new AtomicReference<>(-1.0);
        Waiting.forThe("contender to be idle")
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    double now = ownSeconds();
                    return now - last.getAndSet(now) < 0.1 && workers.stream().noneMatch(Meter::warmsUp);
                });
    }

    private static boolean warmsUp(ProcessHandle worker) {
        try (Stream<Path> threads = Files.list(Path.of("/proc", Long.toString(worker.pid()), "task"))) {
            for (Path thread : threads.toList()) {
                if (Files.readString(thread.resolve("comm")).strip().equals("warm-up")) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            // A thread or the whole worker has just ended.
            return worker.isAlive();
        }
    }

    synchronized Usage stop() throws IOException {
        double own = ownSeconds() - ownBefore;
        double others = Math.max(0, allSeconds() - allBefore - own);
        sampling.cancel(false);
        sampler.shutdown();
        sample();
        return new Usage(own, others, residentKib >> 10, dataKib >> 10, capBytes >> 20);
    }

    private synchronized void sample() {
        for (ProcessHandle worker : workers) {
            Path proc = Path.of("/proc", Long.toString(worker.pid()));
            try {
                String status = Files.readString(proc.resolve("status"));
                residentKib = Math.max(residentKib, number(status, "VmHWM:"));
                dataKib = Math.max(dataKib, number(status, "VmData:"));
                capBytes = number(Files.readString(proc.resolve("limits")), "Max data size");
            } catch (IOException e) {
                // The worker has ended, and its last sample stands.
            }
        }
    }

    private static long number(String text, String label) {
        Matcher found = Pattern.compile(label + "\\s+(\\d+)").matcher(text);
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }

    private static double ownSeconds() {
        return Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .mapToDouble(process ->
                        process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1e3)
                .sum();
    }

    private static double allSeconds() throws IOException {
        List<String> ticks = Splitter.on(' ')
                .omitEmptyStrings()
                .splitToList(Files.readAllLines(Path.of("/proc/stat")).get(0));
        // User, nice, system, interrupts, soft interrupts and stolen.
        return IntStream.of(1, 2, 3, 6, 7, 8)
                        .mapToLong(field -> Long.parseLong(ticks.get(field)))
                        .sum()
                / TICKS_PER_SECOND;
    }
}
