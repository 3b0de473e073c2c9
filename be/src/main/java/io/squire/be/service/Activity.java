package io.squire.be.service;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableList;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.thrift.BackendService;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Counts a backend's work, tells the frontends of it in each heartbeat, and lets it run out before a stop. Thread-safe. */
public final class Activity {
    private static final ImmutableList<String> METHODS = Stream.of(BackendService.Iface.class.getMethods())
            .map(Method::getName)
            .sorted()
            .collect(ImmutableList.toImmutableList());
    /** Several heartbeats, so that every frontend has heard. */
    private static final Duration NOTICE = Duration.ofSeconds(2);

    private static final Duration PAUSE = Duration.ofMillis(50);

    private final LongSupplier openScans;
    private final Supplier<Map<String, Long>> moreGauges;
    private final AtomicLong openCalls = new AtomicLong();
    private volatile boolean draining;
    private volatile boolean queried;

    public Activity(LongSupplier openScans, Supplier<Map<String, Long>> moreGauges) {
        this.openScans = openScans;
        this.moreGauges = moreGauges;
    }

    public BackendService.Iface around(BackendService.Iface handler) {
        return Reflection.newProxy(BackendService.Iface.class, (proxy, method, arguments) -> {
            if (method.getName().equals("heartbeat")) {
                Map<String, Long> gauges = new HashMap<>(moreGauges.get());
                gauges.put("open_calls", openCalls.get());
                gauges.put("open_scans", openScans.getAsLong());
                return handler.heartbeat()
                        .setDraining(draining)
                        .setMethods(METHODS)
                        .setGauges(gauges);
            }
            if (method.getName().endsWith("_open")) {
                queried = true;
            }
            openCalls.incrementAndGet();
            try {
                return method.invoke(handler, arguments);
            } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
            } finally {
                openCalls.decrementAndGet();
            }
        });
    }

    /** Whether any query has come since the start, or the backend is stopping. */
    public boolean endsWarmUp() {
        return queried || draining;
    }

    /** Returns once the frontends know and nothing runs, or no frontend is connected, or the limit is up. */
    public void drain(Duration limit, BooleanSupplier connected) {
        draining = true;
        Stopwatch total = Stopwatch.createStarted();
        while (connected.getAsBoolean()
                && total.elapsed().compareTo(limit) < 0
                && (total.elapsed().compareTo(NOTICE) < 0 || openCalls.get() + openScans.getAsLong() > 0)) {
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
    }
}
