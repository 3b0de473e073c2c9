package io.squire.be.query;

import com.google.common.base.Strings;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.graph.Traverser;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.exec.Turns;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.Lease;
import io.squire.be.resident.Residents;
import io.squire.be.search.WarmUps;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TLocation;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TWarmUpRequest;
import io.squire.thrift.TWarmUpResult;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open queries of a backend. Thread-safe. */
public final class Scans implements Closeable {
    private static final int REMEMBERED_CLOSES = 4096;

    private static final int MAX_OPEN = 4096;
    /** A query that has fetched, or worked, for less is not to blame for a lack of memory. */
    private static final Duration BLAMELESS = Duration.ofMillis(500);

    private final Sources sources;
    private final InstantSource clock;
    private final ScanLimits limits;
    private final Turns turns;
    private final Map<String, OpenScan> open = new ConcurrentHashMap<>();
    /** A close can overtake the opening of its scan. */
    private final Set<String> closedEarly = Collections.newSetFromMap(CacheBuilder.newBuilder()
            .maximumSize(REMEMBERED_CLOSES)
            .<String, Boolean>build()
            .asMap());

    private final ScheduledExecutorService sweeper =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("scan-sweeper")
                    .build());
    private final Future<?> sweeping;

    public Scans(Sources sources, InstantSource clock, ScanLimits limits) {
        this.sources = sources;
        this.clock = clock;
        this.limits = limits;
        this.turns = new Turns(limits.open(), Ticker.systemTicker());
        this.sweeping = sweeper.scheduleWithFixedDelay(this::sweep, 1, 1, TimeUnit.SECONDS);
    }

    /** Also those that their searches' filters read. */
    public static List<TLocation> datasets(List<TScanRequest> scans) {
        return Lists.transform(withThoseOfFilters(scans), TScanRequest::getDataset);
    }

    /** The scans, each before those that its search's filter and the left side of its join need. */
    public static List<TScanRequest> withThoseOfFilters(List<TScanRequest> scans) {
        return ImmutableList.copyOf(
                Traverser.<TScanRequest>forTree(scan -> Stream.of(scan.getSearch_filter(), scan.getFor_each())
                                .filter(Objects::nonNull)
                                .flatMap(query -> query.getScans().stream())
                                .toList())
                        .depthFirstPreOrder(scans));
    }

    public TScanPage open(TScanRequest request) throws IOException {
        OpenScan scan = admit(request.getScan_id(), request.getUser(), request.getDeadline_ms());
        return serve(request.getScan_id(), scan, () -> scan.first(request));
    }

    public TScanPage open(TEngineRequest request) throws IOException {
        OpenScan scan = admit(request.getScan_id(), request.getUser(), request.getDeadline_ms());
        return serve(request.getScan_id(), scan, () -> scan.first(request));
    }

    /** A frontend of 0.2.0 names no user, so all of its queries count as one user's. */
    private OpenScan admit(String id, @Nullable String user, long deadlineMs) {
        if (open.size() >= MAX_OPEN) {
            throw new BackendException(
                    TStatusCode.TOO_MANY_TASKS,
                    "The backend has " + MAX_OPEN
                            + " queries open, which is its limit; have clients read their results to the end");
        }
        Closer resources = Closer.create();
        Turns.Turn turn = turns.of(Strings.nullToEmpty(user));
        QueryContext context = resources.register(new QueryContext(
                clock, deadlineMs, limits.memory(), sources.residents().lease(), Optional.of(turn)));
        OpenScan scan = new OpenScan(sources, context, turn, resources, clock);
        if (open.putIfAbsent(id, scan) != null) {
            scan.close();
            throw BackendException.invalid("A scan with this id is already open");
        }
        if (closedEarly.remove(id)) {
            scan.close();
        }
        return scan;
    }

    public TWarmUpResult warmUp(TWarmUpRequest request) throws IOException {
        try (Snapshot snapshot = sources.datasets().open(sources.storages().apply(request.getDataset()), null);
                Lease lease = sources.residents().lease()) {
            return WarmUps.run(snapshot, request, lease, () -> {
                if (clock.millis() >= request.getDeadline_ms()) {
                    throw new BackendException(TStatusCode.TIMEOUT, "The warm-up ran out of time; raise query_timeout");
                }
            });
        }
    }

    /** Ends the query that has waited longest for its client. False if none has for long. */
    public boolean endStalled() {
        return endLongest(
                false,
                "The backend ran out of memory (memory_limit) while this query waited for its client; read results without pausing, or raise the limit");
    }

    /** Ends the query that has worked longest on one page. False if none has for long. */
    public boolean endBusiest() {
        return endLongest(
                true,
                "The query would take the backend beyond its memory_limit; filter the tables, select fewer columns, or raise the limit");
    }

    private boolean endLongest(boolean fetching, String reason) {
        // One that is still giving its memory back may be enough.
        if (open.values().stream().anyMatch(OpenScan::isEnding)) {
            return false;
        }
        Optional<OpenScan> longest = open.values().stream()
                .map(scan -> Map.entry(scan, scan.timeIn(fetching)))
                .filter(timed -> timed.getValue().compareTo(BLAMELESS) > 0)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
        longest.ifPresent(scan -> scan.fail(reason));
        return longest.isPresent();
    }

    public Residents residents() {
        return sources.residents();
    }

    public int openCount() {
        return open.size();
    }

    public TScanPage next(String id) throws IOException {
        OpenScan scan = open.get(id);
        if (scan == null) {
            throw BackendException.notFound(
                    "The query was closed on the backend: it ran out of time, or no rows were fetched for %d s (lance_scan_idle_second)"
                            .formatted(limits.idle().toSeconds()));
        }
        return serve(id, scan, scan::next);
    }

    public void close(String id) {
        closedEarly.add(id);
        OpenScan scan = open.remove(id);
        if (scan != null) {
            closedEarly.remove(id);
            scan.close();
        }
    }

    @Override
    public void close() {
        sweeping.cancel(false);
        sweeper.shutdown();
        open.keySet().forEach(this::close);
    }

    private void awaitTurn(OpenScan scan) {
        if (!scan.turn().take(Duration.ofMillis(Math.min(limits.queueing().toMillis(), scan.remainingMs())))) {
            throw new BackendException(
                    TStatusCode.TOO_MANY_TASKS,
                    "The backend works on " + limits.open()
                            + " queries, which is its limit (lance_max_open_scans); try again later");
        }
    }

    private TScanPage serve(String id, OpenScan scan, OpenScan.Fetch fetch) throws IOException {
        boolean more = false;
        try {
            awaitTurn(scan);
            try {
                TScanPage page = fetch.page();
                more = !page.isLast();
                return page;
            } finally {
                scan.turn().release();
            }
        } finally {
            if (!more) {
                open.remove(id, scan);
                scan.close();
            }
        }
    }

    private void sweep() {
        open.forEach((id, scan) -> {
            if (scan.isAbandoned(limits.idle()) && open.remove(id, scan)) {
                scan.close();
            }
        });
    }
}
