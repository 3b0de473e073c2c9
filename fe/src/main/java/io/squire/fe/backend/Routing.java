package io.squire.fe.backend;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** The order in which backends are offered a table's searches. */
final class Routing {
    private Routing() {}

    /** The same for every frontend and search, while the backends are the same. */
    static List<BackendStatus> byAffinity(List<BackendStatus> alive, int affinity) {
        List<BackendStatus> order = new ArrayList<>(alive);
        Collections.rotate(order, affinity);
        order.sort(Comparator.comparing(backend -> backend.load().draining()));
        return order;
    }

    /** One that holds the table comes first while it has a free core. Others take what is beyond that, and so come to hold the table too. */
    static List<BackendStatus> forSearch(
            List<BackendStatus> alive, String uri, Optional<String> preferred, ToIntFunction<String> searches) {
        Map<String, Long> rounds = alive.stream()
                .collect(Collectors.toMap(
                        BackendStatus::address,
                        backend -> searches.applyAsInt(backend.address())
                                / Math.max(1, backend.load().gauges().getOrDefault("cores", Long.MAX_VALUE))));
        List<BackendStatus> order = byAffinity(alive, uri.hashCode());
        order.sort(Comparator.<BackendStatus, Boolean>comparing(
                        backend -> backend.load().draining())
                .thenComparing(backend -> !preferred.equals(Optional.of(backend.address())))
                .thenComparing(backend -> requireNonNull(rounds.get(backend.address())))
                .thenComparing(backend -> !backend.load().holds(uri)));
        return order;
    }
}
