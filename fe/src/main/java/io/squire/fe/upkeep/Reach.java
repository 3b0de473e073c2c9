package io.squire.fe.upkeep;

import io.squire.fe.job.Services;
import io.squire.fe.state.Target;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the tables that policies reach, new ones too. Used by the job loop. */
final class Reach {

    private final Services services;
    private final Map<String, List<Target>> byCatalog = new TreeMap<>();
    private final Set<String> asking = new HashSet<>();

    Reach(Services services) {
        this.services = services;
    }

    /** Metadata's cache decides how often storage is asked. A catalog that cannot be listed keeps its last listing. */
    void update() {

        Set<String> catalogs = services.state().upkeep().catalogs();
        byCatalog.keySet().retainAll(catalogs);
        for (String name : catalogs) {
            services.state()
                    .catalogs()
                    .find(name)
                    .filter(catalog -> asking.add(name))
                    .ifPresent(catalog -> services.loop()
                            .when(services.metadata().targets(catalog), listed -> {
                                asking.remove(name);
                                listed.ifPresent(targets -> byCatalog.put(
                                        name,
                                        targets.stream()
                                                .filter(target -> services.state()
                                                        .upkeep()
                                                        .of(target.table())
                                                        .asksForWork())
                                                .toList()));
                            }));
        }
    }

    Stream<Target> targets() {
        return byCatalog.values().stream().flatMap(List::stream);
    }
}
