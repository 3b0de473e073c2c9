package io.squire.be;

import com.google.common.collect.ImmutableList;
import io.squire.common.config.ConfigKey;
import io.squire.common.config.ValueType;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The keys of be.conf. */
public final class BeConfig {
    private static final long MIB = 1 << 20;

    static final ConfigKey<InetAddress> BIND_ADDRESS = ConfigKey.fixed(
            "bind_address",
            ValueType.address(),
            "127.0.0.1",
            "The address to listen on. Beyond loopback, it needs a cluster secret.");
    static final ConfigKey<Optional<Path>> CLUSTER_SECRET = ConfigKey.fixed(
            "cluster_secret_file",
            ValueType.path().orEmpty(),
            "",
            "Holds the secret that all nodes share. With it, they use mutual TLS.");
    static final ConfigKey<Duration> DRAIN_TIMEOUT = ConfigKey.fixed(
            "drain_timeout_second",
            ValueType.integer(0, 86_400).map(Duration::ofSeconds),
            "25",
            "How long a stopping backend waits for its builds and queries.");
    static final ConfigKey<Integer> PORT =
            ConfigKey.fixed("be_port", ValueType.port(), "9060", "The port for frontends; 0 takes a free one.");
    static final ConfigKey<Path> WORK_DIR = ConfigKey.fixed(
            "work_dir", ValueType.path(), "be-work", "Holds temporary files and cached vectors. One per backend.");
    public static final ConfigKey<Optional<Long>> MEMORY = ConfigKey.fixed(
            "memory_limit",
            ValueType.size(1024 * MIB).orEmpty(),
            "",
            "The memory of the backend and its workers together. Empty: 80% of the machine's or container's.");
    static final ConfigKey<Optional<Integer>> MAX_CONCURRENCY = ConfigKey.fixed(
            "lance_index_mutation_worker_max_concurrency",
            ValueType.integer(1, 64).orEmpty(),
            "",
            "How many builds and commits run at once. Empty: 2, or 1 with a memory_limit under 4G.");
    static final ConfigKey<Integer> MAX_QUEUED = ConfigKey.fixed(
            "lance_index_mutation_worker_max_queued",
            ValueType.integer(0, 256),
            "16",
            "How many builds and commits may wait for a worker.");
    static final ConfigKey<Optional<Long>> WORKER_MEMORY = ConfigKey.fixed(
            "lance_index_worker_memory_limit",
            ValueType.size(256 * MIB).orEmpty(),
            "",
            "The memory that one worker may allocate. Empty: a quarter of memory_limit, from 1G to 4G.");
    static final ConfigKey<Duration> WORKER_SILENCE = ConfigKey.fixed(
            "lance_index_worker_silence_second",
            ValueType.seconds(),
            "15",
            "A worker that gives no sign of life for this long is killed.");
    static final ConfigKey<Integer> MAX_PARTITIONS = ConfigKey.fixed(
            "lance_index_max_num_partitions", ValueType.positive(), "4096", "The largest num_partitions.");
    static final ConfigKey<Integer> MAX_SUB_VECTORS = ConfigKey.fixed(
            "lance_index_max_num_sub_vectors", ValueType.positive(), "256", "The largest num_sub_vectors.");
    static final ConfigKey<Integer> WARM_DATASETS = ConfigKey.fixed(
            "lance_max_warm_datasets", ValueType.integer(1, 4096), "16", "How many datasets keep their caches.");
    static final ConfigKey<Optional<Long>> INDEX_CACHE = ConfigKey.fixed(
            "lance_index_cache_size",
            ValueType.size(0).orEmpty(),
            "",
            "The most index data cached for one warm dataset. Empty: an eighth of memory_limit, up to 512M.");
    static final ConfigKey<Optional<Long>> RESIDENT_MEMORY = ConfigKey.fixed(
            "resident_memory_limit",
            ValueType.size(0).orEmpty(),
            "",
            "The memory for the vectors, terms and columns that are searched often. Empty: a quarter of memory_limit.");
    static final ConfigKey<Optional<Long>> CACHE_DISK = ConfigKey.fixed(
            "cache_disk_limit",
            ValueType.size(0).orEmpty(),
            "",
            "The room in work_dir for the vectors, terms and columns that are searched often. With 0, they are only kept in memory. Empty: a fifth of that disk.");
    static final ConfigKey<Integer> RESIDENT_AFTER = ConfigKey.fixed(
            "resident_after_searches",
            ValueType.integer(0, 1_000_000),
            "8",
            "An index is loaded into memory after this many searches within a few minutes. With 0, only WARM UP INDEX loads one.");
    static final ConfigKey<Integer> MAX_OPEN_SCANS = ConfigKey.fixed(
            "lance_max_open_scans",
            ValueType.integer(1, 4096),
            "64",
            "How many queries run at once. One that waits for its client does not count. If other users hold all of these, a user may still run an eighth as many.");
    static final ConfigKey<Duration> SCAN_WAIT = ConfigKey.fixed(
            "lance_scan_wait_second",
            ValueType.seconds(),
            "30",
            "How long a further query waits for one of them to end.");
    static final ConfigKey<Optional<Long>> SCAN_MEMORY = ConfigKey.fixed(
            "lance_scan_memory_limit",
            ValueType.size(MIB).orEmpty(),
            "",
            "The most data that one search, or one sort outside the engine, may hold. Empty: a sixteenth of memory_limit, up to 1G.");
    static final ConfigKey<Duration> SCAN_IDLE = ConfigKey.fixed(
            "lance_scan_idle_second",
            ValueType.seconds(),
            "600",
            "A query whose client fetches nothing for this long is closed.");
    static final ConfigKey<Optional<Long>> ENGINE_MEMORY = ConfigKey.fixed(
            "engine_memory_limit",
            ValueType.size(32 * MIB).orEmpty(),
            "",
            "The memory for the joins, groups and sorts of all queries together. Empty: a quarter of memory_limit.");
    static final ConfigKey<Long> ENGINE_SPILL = ConfigKey.fixed(
            "engine_spill_limit",
            ValueType.size(0),
            "16G",
            "The disk space in work_dir for the joins, groups and sorts that do not fit in engine_memory_limit.");
    static final ConfigKey<Optional<Path>> DEBUG_POINT_DIR = ConfigKey.fixed(
            "debug_point_dir",
            ValueType.path().orEmpty(),
            "",
            "For fault tests: files here hold the backend or a worker at named steps.");

    public static final ImmutableList<ConfigKey<?>> KEYS = ImmutableList.of(
            BIND_ADDRESS,
            CLUSTER_SECRET,
            DRAIN_TIMEOUT,
            PORT,
            WORK_DIR,
            MEMORY,
            MAX_CONCURRENCY,
            MAX_QUEUED,
            WORKER_MEMORY,
            WORKER_SILENCE,
            MAX_PARTITIONS,
            MAX_SUB_VECTORS,
            WARM_DATASETS,
            INDEX_CACHE,
            RESIDENT_MEMORY,
            CACHE_DISK,
            RESIDENT_AFTER,
            MAX_OPEN_SCANS,
            SCAN_WAIT,
            SCAN_MEMORY,
            SCAN_IDLE,
            ENGINE_MEMORY,
            ENGINE_SPILL,
            DEBUG_POINT_DIR);

    private BeConfig() {}
}
