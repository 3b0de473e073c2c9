package io.squire.fe.upkeep;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.squire.fe.job.Services;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the tables that policies and index rules reach, new ones too. Used by the job loop. */
final class Reach {

    private final Services services;
    private final Map<String, List<Target>> byCatalog = new TreeMap<>();
    private final Map<String, List<Target>> listings = new HashMap<>();
    private final Set<String> asking = new HashSet<>();
    private Set<Target> written = Set.of();
    /** The warehouses of the catalogs that have a policy and no listing. */
    private List<String> unlisted = List.of();

    /** That of the state which {@link #byCatalog} was derived from, unless a listing has changed since. */
    private OptionalLong derivedAt = OptionalLong.empty();

    Reach(Services services) {
        this.services = services;
    }

    /**
     * False if neither the journal nor a listing has changed since the last call. Metadata's cache decides how often storage
     * is asked. A catalog that cannot be listed keeps its last listing.
     */
    boolean update() {
        OptionalLong revision = OptionalLong.of(services.state().revision());
        Set<String> catalogs = new TreeSet<>(Sets.union(
                services.state().upkeep().catalogs(), services.state().rules().catalogs()));
        listings.keySet().retainAll(catalogs);
        catalogs.forEach(name -> services.state()
                .catalogs()
                .find(name)
                .filter(catalog -> asking.add(name))
                .ifPresent(this::list));
        Set<Target> nowWritten = written();
        if (revision.equals(derivedAt) && nowWritten.equals(written)) {
            return false;
        }
        written = nowWritten;
        services.state().setWritten(written.stream().map(Target::uri).collect(Collectors.toSet()));
        derivedAt = revision;
        byCatalog.clear();
        listings.forEach((name, targets) -> byCatalog.put(
                name,
                targets.stream()
                        .filter(target -> !stated(target).equals(Upkeep.NONE) || hasRules(target))
                        .toList()));
        services.state().aliases().replace(listed().toList());
        unlisted = Sets.difference(services.state().upkeep().catalogs(), byCatalog.keySet()).stream()
                .flatMap(name -> services.state().catalogs().find(name).stream())
                .map(Catalog::warehouse)
                .toList();
        return true;
    }

    /** The tables that the backends' own writes have left small fragments in. */
    private Set<Target> written() {
        return services.link().alive().stream()
                .flatMap(backend -> backend.load().written().stream())
                .flatMap(table -> services.state().catalogs().find(table.getCatalog()).stream()
                        .filter(catalog -> catalog.location().equals(table.getCatalog_location()))
                        .map(catalog -> new Target(
                                new TableName(catalog.name(), table.getDatabase(), table.getTable()),
                                catalog.location(),
                                table.getUri())))
                .collect(Collectors.toSet());
    }

    private void list(Catalog catalog) {
        services.loop().when(services.metadata().targets(catalog), listed -> {
            asking.remove(catalog.name());
            if (listed.isPresent() && !listed.get().equals(listings.put(catalog.name(), listed.get()))) {
                derivedAt = OptionalLong.empty();
            }
        });
    }

    Stream<Target> targets() {
        // Of several names for one dataset, the watcher takes the first. Policies hold under any of them, but rules do
        // not.
        return Streams.concat(
                listed().filter(this::hasRules),
                listed().filter(target -> stated(target).asksForWork()),
                written.stream());
    }

    private boolean hasRules(Target target) {
        return !services.state().rules().of(target.table()).isEmpty();
    }

    /** Nothing is deleted while a catalog that may ask for a longer retention has yet to be listed. */
    Upkeep upkeepOf(Target target) {
        Upkeep upkeep = services.state().upkeepOf(target.table(), target.uri());
        return unlisted.stream().anyMatch(warehouse -> target.uri().startsWith(warehouse + "/"))
                ? upkeep.withoutCleanUp()
                : upkeep;
    }

    private Stream<Target> listed() {
        return byCatalog.values().stream().flatMap(List::stream);
    }

    private Upkeep stated(Target target) {
        return services.state().upkeep().of(target.table());
    }
}
