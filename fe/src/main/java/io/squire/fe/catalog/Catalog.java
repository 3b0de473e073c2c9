package io.squire.fe.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.Map;

/** A named warehouse, as journalled. {@link CatalogProperties} has checked the properties. */
public record Catalog(long id, String name, Map<String, String> properties, long createMs) {
    public Catalog {
        properties = ImmutableSortedMap.copyOf(properties);
    }

    /** An absolute, normalised path. */
    public String warehouse() {
        return CatalogProperties.warehousePath(requireNonNull(properties.get(CatalogProperties.WAREHOUSE)));
    }

    public String rootDatabase() {
        return properties.getOrDefault(CatalogProperties.ROOT_DATABASE, "default");
    }

    /** The namespace that this catalog shows as its root. */
    List<String> parent() {
        return Splitter.on(properties.getOrDefault(CatalogProperties.DELIMITER, "$"))
                .omitEmptyStrings()
                .splitToList(properties.getOrDefault(CatalogProperties.PARENT, ""));
    }

    /** What decides which dataset a table name means. Changing any of it moves the catalog. */
    public List<String> location() {
        return ImmutableList.<String>builder()
                .add(warehouse(), rootDatabase())
                .addAll(parent())
                .build();
    }
}
