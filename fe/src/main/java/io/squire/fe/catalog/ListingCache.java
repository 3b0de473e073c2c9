package io.squire.fe.catalog;

import io.squire.common.Statuses;
import io.squire.fe.state.Catalog;
import io.squire.thrift.TListRequest;
import io.squire.thrift.TListResult;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Each catalog's listing, asked for at most once an interval. The request names the token of the listing in hand, so an
 * unchanged one does not travel again. Thread-safe.
 *
 * <p>An entry is its load, put here as that starts. So a slow load has no way to replace a later one.
 */
final class ListingCache {
    private final InstantSource clock;
    private final Supplier<Duration> interval;
    private final LongSupplier changes;
    private final Function<TListRequest, CompletableFuture<TListResult>> backend;
    private final Map<String, Load> loads = new HashMap<>();

    private record Load(Catalog catalog, long startMs, long changes, CompletableFuture<TListResult> result) {
        Optional<TListResult> listing() {
            return Optional.ofNullable(result.getNow(null)).filter(done -> Statuses.isOk(done.getStatus()));
        }
    }

    /**
     * @param changes differs once Squire itself has changed a listing
     * @param backend its futures never fail
     */
    ListingCache(
            InstantSource clock,
            Supplier<Duration> interval,
            LongSupplier changes,
            Function<TListRequest, CompletableFuture<TListResult>> backend) {
        this.clock = clock;
        this.interval = interval;
        this.changes = changes;
        this.backend = backend;
    }

    /** Callers share the future, and must not cancel it. A failure is not kept. */
    synchronized CompletableFuture<TListResult> get(Catalog catalog) {
        long now = clock.millis();
        long changed = changes.getAsLong();
        Optional<Load> last = Optional.ofNullable(loads.get(catalog.name()))
                .filter(load -> load.catalog().equals(catalog));
        if (last.isPresent() && last.get().changes() == changed && serves(last.get(), now)) {
            return last.get().result();
        }
        Optional<TListResult> known = last.flatMap(Load::listing);
        TListRequest request = new TListRequest(catalog.locate(catalog.warehouse()))
                .setKnown_token(known.map(TListResult::getToken).orElse(null));
        CompletableFuture<TListResult> result = backend.apply(request)
                .thenApply(answer ->
                        Statuses.isOk(answer.getStatus()) && !answer.isSetNamespaces() ? known.orElse(answer) : answer);
        loads.put(catalog.name(), new Load(catalog, now, changed, result));
        return result;
    }

    synchronized void invalidate(String catalog) {
        loads.remove(catalog);
    }

    private boolean serves(Load load, long now) {
        long age = now - load.startMs();
        return !load.result().isDone()
                || (load.listing().isPresent()
                        && age >= 0
                        && age < interval.get().toMillis());
    }
}
