package io.squire.fe.state;

import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/** The journalled catalogs. Only the journal changes it; any thread may read. */
public final class CatalogTable {
    private final NavigableMap<String, Catalog> byName = new ConcurrentSkipListMap<>();
    private volatile long lastId;

    public Optional<Catalog> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** Unless it has been dropped, or has moved from this location. */
    public Optional<Catalog> findAt(String name, List<String> location) {
        return find(name).filter(catalog -> catalog.location().equals(location));
    }

    public Catalog get(String name) {
        return find(name)
                .orElseThrow(() -> SqlException.generic("Unknown catalog '" + name + "' (see SHOW CATALOGS)"
                        + Spelling.suggestion(name, byName.keySet())));
    }

    /** By name. */
    public List<Catalog> list() {
        return List.copyOf(byName.values());
    }

    public long lastId() {
        return lastId;
    }

    public void put(Catalog catalog) {
        byName.put(catalog.name(), catalog);
        lastId = Math.max(lastId, catalog.id());
    }

    public void remove(String name) {
        byName.remove(name);
    }

    void skipIdsTo(long id) {
        lastId = Math.max(lastId, id);
    }
}
