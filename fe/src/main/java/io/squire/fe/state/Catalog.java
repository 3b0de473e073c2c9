package io.squire.fe.state;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import io.squire.common.ObjectStore;
import io.squire.thrift.TLocation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A named warehouse, as journalled. {@link CatalogProperties} has checked the properties. */
public record Catalog(long id, String name, Map<String, String> properties, long createMs) {
    public Catalog {
        properties = ImmutableSortedMap.copyOf(properties);
    }

    /** Whether a REST namespace service names the tables. Such a catalog is only read. */
    public boolean isRest() {
        return CatalogProperties.REST.equals(properties.get(CatalogProperties.KIND));
    }

    /** An absolute path or an object store's URI, normalised; for a REST catalog, the service's URL. */
    public String warehouse() {
        return isRest()
                ? requireNonNull(properties.get(RestProperties.ADDRESS))
                : CatalogProperties.warehousePath(requireNonNull(properties.get(CatalogProperties.WAREHOUSE)));
    }

    /** The warehouse or one of its datasets, with the keys that this catalog has now. */
    public TLocation locate(String uri) {
        return StoreProperties.locate(uri, properties, Map.of());
    }

    /** The properties, with secrets masked. */
    public Map<String, String> shownProperties() {
        Map<String, String> shown = new TreeMap<>(properties);
        shown.replaceAll((key, value) -> CatalogProperties.isSecret(key) ? CatalogProperties.MASK : value);
        return shown;
    }

    @Override
    public String toString() {
        return name + shownProperties();
    }

    public String rootDatabase() {
        return properties.getOrDefault(CatalogProperties.ROOT_DATABASE, "default");
    }

    public String delimiter() {
        return properties.getOrDefault(CatalogProperties.DELIMITER, "$");
    }

    /** The namespace that this catalog shows as its root. */
    public List<String> parent() {
        return Splitter.on(delimiter())
                .omitEmptyStrings()
                .splitToList(properties.getOrDefault(CatalogProperties.PARENT, ""));
    }

    /** What decides which dataset a table name means. Changing any of it moves the catalog. */
    public List<String> location() {
        // A replica at another endpoint has the same names and versions, but may lack a commit.
        return ImmutableList.<String>builder()
                .add(warehouse() + store(), rootDatabase())
                .addAll(parent())
                .build();
    }

    /** Tells object stores apart, as words to follow a URI. Empty for a disk. */
    String store() {
        return ObjectStore.of(warehouse())
                .map(kind -> " at " + StoreProperties.service(kind, properties))
                .orElse("");
    }
}
