package io.squire.fe.service;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.Blame;
import io.squire.fe.job.Services;
import io.squire.fe.journal.Group;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobState;
import io.squire.fe.upkeep.Condition;
import io.squire.fe.upkeep.Observations;
import io.squire.fe.upkeep.TableReport;
import io.squire.thrift.TIndexHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A frontend's meters. No label holds anything that a user wrote, unless a setting asks for the names of tables. Thread-safe. */
public final class Metrics {
    private static final ImmutableList<Duration> BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 1000, 5000, 30_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .collect(ImmutableList.toImmutableList());
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<String, MultiGauge> perBackend = new HashMap<>();
    private final Services services;
    private final Observations observations;
    private final MultiGauge tables;
    private final MultiGauge troubled;

    public Metrics(Services services, Group group, Observations indexes) {
        this.services = services;
        this.observations = indexes;
        registry.config().meterFilter(new MeterFilter() {
            @Override
            public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                return DistributionStatisticConfig.builder()
                        .serviceLevelObjectives(
                                BUCKETS.stream().mapToDouble(Duration::toNanos).toArray())
                        .build()
                        .merge(config);
            }
        });
        tables = MultiGauge.builder("squire.tables").register(registry);
        troubled = MultiGauge.builder("squire.table.trouble").register(registry);
        new JvmMemoryMetrics().bindTo(registry);
        // Prometheus sees no rise in a counter that it meets first at 1.
        Stream.of(Blame.values()).forEach(blame -> failures(blame).increment(0));
        Stream.of(true, false).forEach(scanned -> searches(scanned).increment(0));
        gauge("squire.leader", () -> group.leadingTerm().isPresent() ? 1 : 0);
        gauge("squire.jobs.queued", () -> count(job -> job.state() == JobState.PENDING));
        gauge("squire.jobs.running", () -> count(job -> job.state() == JobState.RUNNING));
        gauge("squire.fences", () -> count(job -> job.state() == JobState.UNKNOWN && job.unresolved()));
        gauge(
                "squire.worker.slots.held",
                () -> services.jobs().unfinished().stream()
                        .mapToInt(job -> job.holdingSlots().size())
                        .sum());
        gauge("squire.schemas.cached", services.metadata()::cachedSchemas);
        watch(indexes);
    }

    private void watch(Observations indexes) {
        Supplier<Stream<Condition>> conditions = () -> indexes.latest().stream().map(Observations.Sighting::condition);
        for (Condition.Status status : Condition.Status.values()) {
            Gauge.builder(
                            "squire.indexes",
                            () -> conditions
                                    .get()
                                    .filter(found -> found.status() == status)
                                    .count())
                    .tag("status", status.toString())
                    .register(registry);
        }
        gauge(
                "squire.indexes.broken",
                () -> conditions.get().filter(Condition::isBroken).count());
        gauge("squire.indexes.overdue", indexes::overdue);
        gauge(
                "squire.index.unindexed.rows",
                () -> conditions.get().mapToLong(Condition::unindexedRows).sum());
        gauge(
                "squire.index.longest.lag.seconds",
                () -> conditions.get().mapToLong(Condition::lagMs).max().orElse(0) / 1e3);
        gauge(
                "squire.index.segments",
                () -> conditions
                        .get()
                        .flatMap(found -> found.health().stream())
                        .mapToInt(TIndexHealth::getSegmentsSize)
                        .sum());
        gauge(
                "squire.index.lowest.recall",
                () -> indexes.latest().stream()
                        .flatMap(
                                seen -> seen.index().lastRecall(seen.condition().health()).stream())
                        .min(Double::compare)
                        .orElse(Double.NaN));
    }

    public void countConnections(Map<?, ?> sessions) {
        gauge("squire.connections", sessions::size);
    }

    /** The error is 0 for success. */
    public void statement(String kind, int error, Duration time) {
        registry.timer("squire.statements", "kind", kind, "error", String.valueOf(error))
                .record(time);
    }

    public void failure(Blame blame) {
        failures(blame).increment();
    }

    /** Counts a statement that searched. */
    public void search(boolean scanned) {
        searches(scanned).increment();
    }

    private Counter failures(Blame blame) {
        return registry.counter("squire.errors", "cause", blame.name().toLowerCase(Locale.ROOT));
    }

    private Counter searches(boolean scanned) {
        return registry.counter("squire.searches", "scanned", String.valueOf(scanned));
    }

    public void outcome(Job job) {
        registry.counter(
                        "squire.job.outcomes",
                        "state",
                        job.state().name(),
                        "result",
                        requireNonNull(job.result()).code().name())
                .increment();
    }

    /** In Prometheus's text format. */
    public synchronized String scrape() {
        Map<String, List<MultiGauge.Row<?>>> rows = new HashMap<>();
        for (BackendStatus backend : services.link().statuses()) {
            Map<String, Long> values = new HashMap<>(backend.load().gauges());
            values.put("alive", backend.alive() ? 1L : 0L);
            if (backend.epoch() > 0) {
                values.put("start_time_seconds", backend.epoch() / 1000);
            }
            values.put("workers_busy", (long) backend.tasks().size());
            values.forEach((name, value) -> rows.computeIfAbsent(name, first -> new ArrayList<>())
                    .add(MultiGauge.Row.of(Tags.of("backend", backend.address()), value)));
        }
        rows.keySet()
                .forEach(name -> perBackend.computeIfAbsent(
                        name,
                        first -> MultiGauge.builder("squire.backend." + name).register(registry)));
        perBackend.forEach((name, gauge) -> gauge.register(rows.getOrDefault(name, List.of()), true));
        List<TableReport> reports = observations.tables();
        tables.register(
                Stream.of(TableReport.Status.values())
                        .<MultiGauge.Row<?>>map(status -> MultiGauge.Row.of(
                                Tags.of("status", status.toString()),
                                reports.stream()
                                        .filter(table -> table.status() == status)
                                        .count()))
                        .toList(),
                true);
        troubled.register(
                reports.stream()
                        .filter(table -> table.status() != TableReport.Status.OK)
                        .sorted(Comparator.comparing(TableReport::status)
                                .thenComparing(table -> table.table().toString()))
                        .limit(services.config().get(FeConfig.NAMED_TABLES))
                        .<MultiGauge.Row<?>>map(table -> MultiGauge.Row.of(
                                Tags.of(
                                        "table",
                                        table.table().toString(),
                                        "status",
                                        table.status().toString()),
                                1))
                        .toList(),
                true);
        return registry.scrape();
    }

    private void gauge(String name, Supplier<Number> value) {
        Gauge.builder(name, value).register(registry);
    }

    private long count(Predicate<Job> which) {
        return services.jobs().unfinished().stream().filter(which).count();
    }
}
