package io.squire.fe.config;

import static io.squire.common.config.ConfigKey.fixed;
import static io.squire.common.config.ConfigKey.live;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import io.squire.common.config.ConfigKey;
import io.squire.common.config.ValueType;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The keys of fe.conf. */
public final class FeConfig {
    private static final int MAX_DEADLINE_SECONDS = 7 * 86_400;

    public static final ConfigKey<InetAddress> BIND_ADDRESS = fixed(
            "bind_address",
            ValueType.address(),
            "127.0.0.1",
            "Address to listen on. Beyond loopback, root needs a password.");
    public static final ConfigKey<Optional<String>> ADVERTISED_HOST = fixed(
            "advertised_host",
            new ValueType<>(
                            "a host name or address",
                            text -> Optional.of(text).filter(host -> host.matches("[\\w.:-]+")))
                    .orEmpty(),
            "",
            "Where other frontends reach this one, if not at bind_address.");
    public static final ConfigKey<List<HostAndPort>> FRONTENDS = fixed(
            "frontends",
            addresses(),
            "",
            "host:edit_log_port of each frontend that the cluster starts with. If it is empty, this frontend runs alone.");
    public static final ConfigKey<Optional<Path>> CLUSTER_SECRET = fixed(
            "cluster_secret_file",
            ValueType.path().orEmpty(),
            "",
            "Holds the secret that all nodes share. With it, they use mutual TLS.");
    public static final ConfigKey<Optional<Path>> INITIAL_ROOT_PASSWORD = fixed(
            "initial_root_password_file",
            ValueType.path().orEmpty(),
            "",
            "Holds the password that root gets at a start when it has none.");
    public static final ConfigKey<Integer> QUERY_PORT =
            fixed("query_port", ValueType.port(), "9030", "The port for MySQL clients.");
    public static final ConfigKey<Integer> HTTP_PORT = fixed(
            "http_port", ValueType.port(), "8030", "The port for the console, the metrics and LanceDB's clients.");
    public static final ConfigKey<Integer> EDIT_LOG_PORT = fixed(
            "edit_log_port",
            ValueType.port(),
            "9010",
            "The port for other frontends. It stays on loopback while frontends is empty.");
    public static final ConfigKey<Path> META_DIR = fixed("meta_dir", ValueType.path(), "data/fe", "Holds the journal.");
    public static final ConfigKey<Path> AUDIT_LOG_DIR =
            fixed("audit_log_dir", ValueType.path(), "log", "Holds fe.audit.log and fe.slow.log.");

    public static final ConfigKey<Duration> SLOW_QUERY = live(
            "qe_slow_log_ms",
            ValueType.millis(),
            "1000",
            "A statement that takes this long counts as slow, and is written to fe.slow.log.");
    public static final ConfigKey<List<HostAndPort>> BACKENDS = fixed(
            "backends",
            addresses(),
            "127.0.0.1:9060",
            "The backends to use, besides those from ALTER SYSTEM. The same on every frontend.");
    public static final ConfigKey<Optional<Path>> DEBUG_POINT_DIR = fixed(
            "debug_point_dir",
            ValueType.path().orEmpty(),
            "",
            "For fault tests only: files here hold the node at named steps.");
    public static final ConfigKey<Integer> MAX_CONNECTIONS = fixed(
            "qe_max_connection",
            ValueType.integer(1, 65_536),
            "1024",
            "Client connections at once, on the SQL port and on the HTTP port.");
    public static final ConfigKey<Long> CURSOR_SPILL = fixed(
            "cursor_spill_limit",
            ValueType.size(0),
            "4G",
            "The disk space that the results of open cursors may take in the temporary directory.");
    public static final ConfigKey<Optional<Path>> SSL_CERTIFICATE = fixed(
            "ssl_certificate_path",
            ValueType.path().orEmpty(),
            "",
            "PEM certificate chain of the SQL and HTTP ports. With the key, it turns TLS on.");
    public static final ConfigKey<Optional<Path>> SSL_PRIVATE_KEY = fixed(
            "ssl_private_key_path", ValueType.path().orEmpty(), "", "Its private key, as unencrypted PKCS#8 PEM.");
    public static final ConfigKey<Boolean> REQUIRE_SSL =
            fixed("require_secure_transport", ValueType.bool(), "false", "Refuse clients that do not use TLS.");
    public static final ConfigKey<Boolean> CLEAR_CREDENTIALS = fixed(
            "allow_credentials_in_clear",
            ValueType.bool(),
            "false",
            "Take passwords and API keys over plain HTTP from beyond loopback, as from a TLS proxy on another host.");
    public static final ConfigKey<Integer> MAX_FAILED_LOGINS = live(
            "max_failed_logins",
            ValueType.positive(),
            "10",
            "Failed logins in a row that lock a user name for one address.");
    public static final ConfigKey<Duration> LOGIN_LOCK = live(
            "failed_login_lock_second",
            ValueType.seconds(),
            "60",
            "How long that lock lasts, and a failure is remembered.");
    public static final ConfigKey<Boolean> SKIP_LOCAL_ROOT_AUTH = fixed(
            "skip_localhost_auth_check",
            ValueType.bool(),
            "false",
            "Lets root in from loopback without its password, to replace a forgotten one.");
    public static final ConfigKey<Integer> SNAPSHOT_RECORDS =
            fixed("edit_log_roll_num", ValueType.positive(), "10000", "Journal records between snapshots.");

    public static final ConfigKey<Duration> HEARTBEAT_INTERVAL = fixed(
            "heartbeat_interval_ms", ValueType.millis(), "500", "Pause between heartbeats, which also carry progress.");
    public static final ConfigKey<Duration> HEARTBEAT_TIMEOUT = fixed(
            "heartbeat_timeout_second",
            ValueType.integer(1, 3600).map(Duration::ofSeconds),
            "10",
            "A backend that does not answer a heartbeat for this long is dead.");
    public static final ConfigKey<Duration> METADATA_TIMEOUT = live(
            "lance_metadata_timeout_second",
            ValueType.seconds(),
            "60",
            "Longest wait for one listing, schema read, refresh, settle or clean-up call.");
    public static final ConfigKey<Duration> LISTING_CHECK_INTERVAL = live(
            "lance_listing_check_interval_second",
            ValueType.seconds(),
            "10",
            "A catalog's cached listing is compared with storage once it is this old.");

    public static final ConfigKey<Boolean> MUTATION_ENABLED = live(
            "enable_lance_index_mutation",
            ValueType.bool(),
            "true",
            "When false, statements that change an index are refused with error 5102.");
    public static final ConfigKey<Integer> MAX_PARTITIONS =
            live("lance_index_max_num_partitions", ValueType.positive(), "4096", "Largest num_partitions.");
    public static final ConfigKey<Integer> MAX_SUB_VECTORS =
            live("lance_index_max_num_sub_vectors", ValueType.positive(), "256", "Largest num_sub_vectors.");
    public static final ConfigKey<Integer> MAX_CONCURRENCY =
            fixed("lance_index_mutation_max_concurrency", ValueType.integer(1, 1024), "2", "Jobs that run at once.");
    public static final ConfigKey<Integer> MAX_QUEUED = fixed(
            "lance_index_mutation_max_queued",
            ValueType.integer(1, 65_536),
            "16",
            "Jobs that may wait in the queue. A further one is refused with error 5106.");
    public static final ConfigKey<Duration> BUDGET_CAP = live(
            "lance_index_mutation_budget_cap_seconds",
            deadline(),
            "3600",
            "The longest time for a statement that waits for its job, whatever its query_timeout.");
    public static final ConfigKey<Duration> ASYNC_DEADLINE = live(
            "lance_index_job_execute_deadline_second",
            deadline(),
            "86400",
            "The longest time for an asynchronous job.");
    public static final ConfigKey<Integer> MAX_UNRESOLVED_PER_TABLE = live(
            "lance_index_job_max_unresolved_per_table", ValueType.positive(), "8", "Unresolved jobs on one table.");
    public static final ConfigKey<Integer> MAX_UNRESOLVED_PER_CATALOG = live(
            "lance_index_job_max_unresolved_per_catalog",
            ValueType.positive(),
            "64",
            "Unresolved jobs in one catalog.");
    public static final ConfigKey<Integer> MAX_UNRESOLVED = live(
            "lance_index_job_max_unresolved_global", ValueType.positive(), "256", "Unresolved jobs in the cluster.");
    public static final ConfigKey<Integer> MAX_INFLIGHT_PER_BACKEND = live(
            "lance_index_job_max_inflight_per_backend",
            ValueType.positive(),
            "2",
            "Worker slots used on one backend, counting workers that may still be live.");
    public static final ConfigKey<Integer> MIN_ROWS_PER_BACKEND = live(
            "lance_index_min_rows_per_backend",
            ValueType.positive(),
            "100000",
            "A build is spread over several backends only as far as each gets at least this many rows.");
    public static final ConfigKey<Integer> MAX_REFRESHES = live(
            "lance_index_refresh_max_concurrency",
            ValueType.integer(0, 1024),
            "2",
            "Of the jobs that run at once, those that policies may start; from 2 on, one is kept for short work. 0 pauses them.");
    public static final ConfigKey<Duration> WATCH_INTERVAL = live(
            "lance_index_watch_interval_second",
            ValueType.seconds(),
            "300",
            "How often an index without max_lag is inspected, for the metrics.");
    public static final ConfigKey<Integer> NAMED_TABLES = live(
            "metrics_max_named_tables",
            ValueType.integer(0, 1000),
            "0",
            "How many tables with a problem /metrics may name. That route needs no login.");
    public static final ConfigKey<Boolean> AUTO_SETTLE = live(
            "lance_index_auto_settle",
            ValueType.bool(),
            "true",
            "Resolve UNKNOWN jobs from the dataset's history. When false, only FORCE_RELEASE frees their names.");
    public static final ConfigKey<Duration> SETTLE_WAIT = live(
            "lance_index_settle_wait_second",
            ValueType.seconds(),
            "10",
            "How long a statement waits for its UNKNOWN job to settle before it reports 5104.");
    public static final ConfigKey<Duration> INVALIDATION_RETRY = live(
            "lance_index_job_refresh_retry_second",
            ValueType.seconds(),
            "300",
            "Pause before a failed refresh is tried again.");
    public static final ConfigKey<Duration> KEEP_FINISHED =
            live("lance_index_job_keep_max_second", ValueType.seconds(), "604800", "How long a finished job is kept.");
    public static final ConfigKey<Integer> KEEP_FINISHED_COUNT = live(
            "lance_index_job_keep_max_num",
            ValueType.positive(),
            "100000",
            "Finished jobs kept; the oldest expire first.");
    public static final ConfigKey<Duration> CLEAN_INTERVAL = live(
            "lance_index_job_clean_interval_second",
            ValueType.seconds(),
            "3600",
            "Pause between searches for expired jobs.");

    public static final ImmutableList<ConfigKey<?>> KEYS = ImmutableList.of(
            BIND_ADDRESS,
            ADVERTISED_HOST,
            FRONTENDS,
            CLUSTER_SECRET,
            INITIAL_ROOT_PASSWORD,
            QUERY_PORT,
            HTTP_PORT,
            EDIT_LOG_PORT,
            META_DIR,
            AUDIT_LOG_DIR,
            SLOW_QUERY,
            BACKENDS,
            DEBUG_POINT_DIR,
            MAX_CONNECTIONS,
            CURSOR_SPILL,
            SSL_CERTIFICATE,
            SSL_PRIVATE_KEY,
            REQUIRE_SSL,
            CLEAR_CREDENTIALS,
            MAX_FAILED_LOGINS,
            LOGIN_LOCK,
            SKIP_LOCAL_ROOT_AUTH,
            SNAPSHOT_RECORDS,
            HEARTBEAT_INTERVAL,
            HEARTBEAT_TIMEOUT,
            METADATA_TIMEOUT,
            LISTING_CHECK_INTERVAL,
            MUTATION_ENABLED,
            MAX_PARTITIONS,
            MAX_SUB_VECTORS,
            MAX_CONCURRENCY,
            MAX_QUEUED,
            BUDGET_CAP,
            ASYNC_DEADLINE,
            MAX_UNRESOLVED_PER_TABLE,
            MAX_UNRESOLVED_PER_CATALOG,
            MAX_UNRESOLVED,
            MAX_INFLIGHT_PER_BACKEND,
            MIN_ROWS_PER_BACKEND,
            MAX_REFRESHES,
            WATCH_INTERVAL,
            NAMED_TABLES,
            AUTO_SETTLE,
            SETTLE_WAIT,
            INVALIDATION_RETRY,
            KEEP_FINISHED,
            KEEP_FINISHED_COUNT,
            CLEAN_INTERVAL);

    private FeConfig() {}

    private static ValueType<Duration> deadline() {
        return ValueType.integer(1, MAX_DEADLINE_SECONDS).map(Duration::ofSeconds);
    }

    /** Also reads the addresses in ALTER SYSTEM. */
    public static ValueType<List<HostAndPort>> addresses() {
        return new ValueType<>("a list of host:port, separated by commas", FeConfig::addresses);
    }

    private static Optional<List<HostAndPort>> addresses(String text) {
        try {
            List<HostAndPort> all = Splitter.on(',')
                    .trimResults()
                    .omitEmptyStrings()
                    .splitToStream(text)
                    .map(HostAndPort::fromString)
                    .distinct()
                    .toList();
            return Optional.of(all)
                    .filter(list -> list.stream()
                            .allMatch(address ->
                                    address.hasPort() && address.getHost().matches("\\S+")));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
