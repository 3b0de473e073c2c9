package io.squire.be;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import com.sun.management.OperatingSystemMXBean;
import io.squire.be.train.KernelJvm;
import io.squire.common.config.Config;
import java.lang.management.ManagementFactory;
import java.util.List;

/**
 * A backend's memory in bytes, and the limits of its parts. By default the heap, the engine, the scans and the workers add up
 * to the total. The caches use what those leave free, and {@link MemoryWatch} evicts them first.
 */
public record MemoryBudget(
        long total, long resident, long engine, long indexCache, long scan, long worker, int workers) {
    private static final long GIB = 1 << 30;
    private static final double SHARE_OF_THE_MACHINE = 0.8;
    private static final int HEAP_SHARE = 6;

    public static MemoryBudget of(Config config) {
        long total = config.get(BeConfig.MEMORY).orElseGet(() -> usual(1));
        return new MemoryBudget(
                total,
                config.get(BeConfig.RESIDENT_MEMORY).orElse(total / 4),
                config.get(BeConfig.ENGINE_MEMORY).orElse(total / 4),
                config.get(BeConfig.INDEX_CACHE).orElse(Math.min(GIB / 2, total / 8)),
                config.get(BeConfig.SCAN_MEMORY).orElse(Math.min(GIB, total / 16)),
                config.get(BeConfig.WORKER_MEMORY).orElse(Longs.constrainToRange(total / 4, GIB, 4 * GIB)),
                config.get(BeConfig.MAX_CONCURRENCY).orElse(total < 4 * GIB ? 1 : 2));
    }

    /** For the searches and sorts of all queries together. */
    public long scans() {
        return Math.max(scan, total / 12);
    }

    /** For the rows of all writes together. */
    public long writes() {
        return total / 8;
    }

    long heap() {
        return total / HEAP_SHARE;
    }

    /** For each of so many backends on this machine. */
    public static long usual(int backends) {
        long machine = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        return Math.max(GIB, (long) (SHARE_OF_THE_MACHINE * machine) / backends);
    }

    /** What only a launcher can set. */
    public List<String> jvmOptions() {
        return ImmutableList.<String>builder()
                .add("-Xmx" + (heap() >> 20) + "m")
                .addAll(KernelJvm.options())
                .build();
    }
}
