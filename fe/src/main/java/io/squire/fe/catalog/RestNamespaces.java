package io.squire.fe.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.CatalogProperties;
import io.squire.fe.state.RestProperties;
import io.squire.fe.state.StoreProperties;
import io.squire.fe.time.Budget;
import io.squire.thrift.TLocation;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Asks a Lance REST namespace service for names and locations. Every call asks it. Thread-safe. */
final class RestNamespaces {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_NAMESPACES = 10_000;
    private static final int MAX_NAMES = 200_000;

    private final RestClient client;
    private final VendedKeys keys;

    RestNamespaces(RestClient client, VendedKeys keys) {
        this.keys = keys;
        this.client = client;
    }

    /** The catalog's parent and all below it. */
    List<List<String>> namespaces(Catalog catalog, Budget budget) {
        List<List<String>> found = new ArrayList<>(List.of(catalog.parent()));
        for (int i = 0; i < found.size(); i++) {
            List<String> levels = found.get(i);
            if (levels.size() - catalog.parent().size() < MAX_DEPTH) {
                names(catalog, levels, "list", "namespaces", budget)
                        .orElse(List.of())
                        .forEach(name -> found.add(below(levels, name)));
            }
            if (found.size() > MAX_NAMESPACES) {
                throw RestClient.failure(
                        catalog,
                        "has more than " + MAX_NAMESPACES + " namespaces; choose some with "
                                + CatalogProperties.PARENT);
            }
        }
        return found;
    }

    /** Empty if there is no such namespace. */
    Optional<List<String>> tables(Catalog catalog, List<String> levels, Budget budget) {
        // Lance's own server lists a namespace that does not exist as an empty one.
        return names(catalog, levels, "table/list", "tables", budget)
                .filter(tables ->
                        !tables.isEmpty() || levels.equals(catalog.parent()) || exists(catalog, levels, budget));
    }

    /** Empty if there is no such table. */
    Optional<TLocation> locate(Catalog catalog, List<String> levels, String table, Budget budget) {
        List<String> id = below(levels, table);
        ObjectNode body = JsonNodeFactory.instance.objectNode().put("vend_credentials", true);
        id.forEach(body.putArray("id")::add);
        return path(catalog, "table", id, "describe")
                .flatMap(path -> client.send(catalog, path, Optional.of(body), budget))
                .map(answer -> location(catalog, table, answer));
    }

    private boolean exists(Catalog catalog, List<String> levels, Budget budget) {
        int last = levels.size() - 1;
        return names(catalog, levels.subList(0, last), "list", "namespaces", budget)
                .filter(names -> names.contains(levels.get(last)))
                .isPresent();
    }

    private TLocation location(Catalog catalog, String table, JsonNode answer) {
        String uri = answer.path("location").asText("");
        if (uri.isEmpty()) {
            throw RestClient.failure(catalog, "gave no location for table '" + table + "'");
        }
        if (answer.path("managed_versioning").asBoolean()) {
            throw RestClient.failure(
                    catalog,
                    "manages the versions of table '" + table
                            + "' itself, so storage may not show the latest; read it with a Lance client");
        }

        Map<String, String> vended = new HashMap<>();
        answer.path("storage_options")
                .properties()
                .forEach(option -> vended.put(option.getKey(), option.getValue().asText("")));
        return StoreProperties.locate(uri, catalog.properties(), keys.steady(catalog, uri, vended));
    }

    private Optional<List<String>> names(
            Catalog catalog, List<String> levels, String call, String field, Budget budget) {
        Set<String> names = new TreeSet<>();
        Set<String> tokens = new HashSet<>();
        String token = "";
        do {
            String paging = token.isEmpty() ? "" : "&page_token=" + escape(token);
            Optional<JsonNode> page = path(catalog, "namespace", levels, call)
                    .flatMap(path -> client.send(catalog, path + paging, Optional.empty(), budget));
            if (page.isEmpty() && levels.equals(catalog.parent())) {
                throw RestClient.failure(
                        catalog,
                        "does not know the catalog's root namespace; check " + RestProperties.ADDRESS + " and "
                                + CatalogProperties.PARENT);
            }
            if (page.isEmpty()) {
                return Optional.empty();
            }
            if (!page.get().path(field).isArray()) {
                throw RestClient.failure(catalog, "gave no list of " + field + "; check " + RestProperties.ADDRESS);
            }
            page.get().path(field).forEach(name -> names.add(name.asText()));
            token = page.get().path("page_token").asText("");
            if (!tokens.add(token) || Math.max(names.size(), tokens.size()) > MAX_NAMES) {
                throw RestClient.failure(catalog, "repeats a page, or lists more than " + MAX_NAMES + " " + field);
            }
        } while (!token.isEmpty());
        return Optional.of(List.copyOf(names));
    }

    /** Empty for names that the service would read as other names. */
    private static Optional<String> path(Catalog catalog, String kind, List<String> levels, String call) {
        String delimiter = catalog.delimiter();
        String id = levels.isEmpty() ? delimiter : String.join(delimiter, levels);
        return !levels.isEmpty()
                        && (id.matches("\\.{0,2}")
                                || !Splitter.on(delimiter).splitToList(id).equals(levels))
                ? Optional.empty()
                : Optional.of("/v1/" + kind + "/" + escape(id) + "/" + call + "?delimiter=" + escape(delimiter));
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static List<String> below(List<String> levels, String name) {
        return ImmutableList.<String>builder().addAll(levels).add(name).build();
    }
}
