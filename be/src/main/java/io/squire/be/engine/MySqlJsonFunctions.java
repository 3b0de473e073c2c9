package io.squire.be.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.primitives.Ints;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * MySQL's functions that read JSON, each under its name with the prefix {@code mysql_}. Those that take any number of
 * paths get them as one JSON array.
 */
final class MySqlJsonFunctions {
    /** Each value of one document may be compared with each of the other, and a function cannot be interrupted. */
    private static final long MAX_COMPARISONS = 100_000_000;

    private MySqlJsonFunctions() {}

    static void register(Connection database) throws SQLException {
        TextFunction.register(database, "mysql_json", 1, arguments -> Optional.of(printed(arguments.get(0))));
        add(database, "json_pretty", 0, (value, rest) -> Optional.of(MySqlJson.pretty(value)));
        add(database, "json_type", 0, (value, rest) -> Optional.of(type(value)));
        add(database, "json_depth", 0, (value, rest) -> Optional.of(depth(value)));
        add(database, "json_extract", 1, (value, rest) -> paths(rest.get(0)).flatMap(paths -> extract(value, paths)));
        add(
                database,
                "json_length",
                1,
                (value, rest) -> extract(value, List.of(MySqlJsonPath.parse(rest.get(0))))
                        .map(found -> found.isContainerNode() ? found.size() : 1));
        add(
                database,
                "json_keys",
                1,
                (value, rest) -> one(value, rest.get(0))
                        .filter(JsonNode::isObject)
                        .map(found -> array(MySqlJson.keys(found).stream()
                                .map(TextNode::valueOf)
                                .toList())));
        add(
                database,
                "json_value",
                1,
                (value, rest) -> Optional.of(MySqlJsonPath.parse(rest.get(0)).values(value))
                        .filter(found -> found.size() == 1 && !found.get(0).isNull())
                        .map(found -> found.get(0).isTextual() ? found.get(0).textValue() : found.get(0)));
        add(
                database,
                "json_contains",
                2,
                (value, rest) ->
                        one(value, rest.get(1)).map(found -> containsWithinLimit(found, MySqlJson.parse(rest.get(0)))));
        add(database, "json_overlaps", 1, (value, rest) -> Optional.of(overlap(value, MySqlJson.parse(rest.get(0)))));
        add(database, "json_contains_path", 2, (value, rest) -> holdsPaths(value, wantsAll(rest.get(0)), rest.get(1)));
        add(database, "json_strings", 1, (value, rest) -> paths(rest.get(0)).map(paths -> strings(value, paths)));
    }

    /** @param body gets the document and the further arguments */
    private static void add(
            Connection database, String name, int further, BiFunction<JsonNode, List<String>, Optional<?>> body)
            throws SQLException {
        TextFunction.register(
                database,
                "mysql_" + name,
                1 + further,
                arguments -> body.apply(MySqlJson.parse(arguments.get(0)), arguments.subList(1, arguments.size()))
                        .map(result -> result instanceof JsonNode json ? MySqlJson.print(json) : result.toString()));
    }

    /** Of valid JSON. Most extracted values are plain strings or small integers, which need no parsing. */
    private static String printed(String json) {
        boolean asItIs = json.startsWith("\"") ? json.indexOf('\\') < 0 : Ints.tryParse(json) != null;
        return asItIs ? json : MySqlJson.print(MySqlJson.parse(json));
    }

    /** Empty if one is NULL. */
    private static Optional<List<MySqlJsonPath>> paths(String array) {
        JsonNode all = MySqlJson.parse(array);
        return all.valueStream().anyMatch(JsonNode::isNull)
                ? Optional.empty()
                : Optional.of(all.valueStream()
                        .map(path -> MySqlJsonPath.parse(path.asText()))
                        .toList());
    }

    private static Optional<JsonNode> extract(JsonNode value, List<MySqlJsonPath> paths) {
        List<JsonNode> found =
                paths.stream().flatMap(path -> path.values(value).stream()).toList();
        return found.isEmpty() || (paths.size() == 1 && !paths.get(0).isPlural())
                ? found.stream().findFirst()
                : Optional.of(array(found));
    }

    private static Optional<JsonNode> one(JsonNode value, String text) {
        MySqlJsonPath path = MySqlJsonPath.parse(text);
        if (path.isPlural()) {
            throw new TextFunction.Refusal(
                    "The path of json_contains or json_keys must lead to one value; remove its * or range");
        }
        return path.values(value).stream().findFirst();
    }

    private static boolean containsWithinLimit(JsonNode target, JsonNode wanted) {
        if (count(target) * count(wanted) > MAX_COMPARISONS) {
            throw new TextFunction.Refusal("json_contains would compare more than " + MAX_COMPARISONS
                    + " pairs of values; give it a path, or a smaller value to look for");
        }
        return contains(target, wanted);
    }

    private static long count(JsonNode value) {
        return 1 + value.valueStream().mapToLong(MySqlJsonFunctions::count).sum();
    }

    private static boolean contains(JsonNode target, JsonNode wanted) {
        if (target.isObject()) {
            return wanted.isObject()
                    && wanted.propertyStream()
                            .allMatch(member -> target.has(member.getKey())
                                    && contains(target.get(member.getKey()), member.getValue()));
        } else if (!target.isArray()) {
            return JsonKeys.sortKey(target).equals(JsonKeys.sortKey(wanted));
        }
        Set<String> scalars = keys(target.valueStream().filter(JsonNode::isValueNode));
        return elements(wanted)
                .allMatch(one -> scalars.contains(JsonKeys.sortKey(one))
                        || target.valueStream().anyMatch(own -> own.isContainerNode() && contains(own, one)));
    }

    private static boolean overlap(JsonNode left, JsonNode right) {
        if (left.isObject() && right.isObject()) {
            return left.propertyStream()
                    .anyMatch(member -> right.has(member.getKey())
                            && JsonKeys.sortKey(right.get(member.getKey()))
                                    .equals(JsonKeys.sortKey(member.getValue())));
        }
        return !Collections.disjoint(keys(elements(left)), keys(elements(right)));
    }

    /** A NULL path gives NULL, unless an earlier one has decided. */
    private static Optional<Boolean> holdsPaths(JsonNode value, boolean all, String paths) {
        for (JsonNode path : MySqlJson.parse(paths)) {
            if (path.isNull()) {
                return Optional.empty();
            } else if (MySqlJsonPath.parse(path.asText()).values(value).isEmpty() == all) {
                return Optional.of(!all);
            }
        }
        return Optional.of(all);
    }

    /** For {@code json_search}: an array with the path and the text of each string at or below the paths. */
    private static String strings(JsonNode value, List<MySqlJsonPath> paths) {
        Set<MySqlJsonPath.Node> root = Set.of(new MySqlJsonPath.Node(value));
        Set<MySqlJsonPath.Node> starts = new LinkedHashSet<>();
        paths.forEach(path -> starts.addAll(path.find(root)));
        return MySqlJson.printAll(MySqlJsonPath.ALL_BELOW.find(starts).stream()
                .filter(node -> node.value.isTextual())
                .map(node -> array(List.of(TextNode.valueOf(node.path()), node.value))));
    }

    private static boolean wantsAll(String mode) {
        if (!mode.equalsIgnoreCase("one") && !mode.equalsIgnoreCase("all")) {
            throw new TextFunction.Refusal("The second argument of json_contains_path must be 'one' or 'all'");
        }
        return mode.equalsIgnoreCase("all");
    }

    private static String type(JsonNode value) {
        if (!value.isNumber()) {
            return value.getNodeType().name();
        }
        // MySQL's parser takes an integer of 32 bits as signed, and any larger one as unsigned.
        return !MySqlJson.isInteger(value) ? "DOUBLE" : value.doubleValue() >= 0x1p32 ? "UNSIGNED INTEGER" : "INTEGER";
    }

    private static int depth(JsonNode value) {
        return 1 + value.valueStream().mapToInt(MySqlJsonFunctions::depth).max().orElse(0);
    }

    private static Stream<JsonNode> elements(JsonNode value) {
        return value.isArray() ? value.valueStream() : Stream.of(value);
    }

    private static Set<String> keys(Stream<JsonNode> values) {
        return values.map(JsonKeys::sortKey).collect(Collectors.toSet());
    }

    private static JsonNode array(List<? extends JsonNode> elements) {
        return JsonNodeFactory.instance.arrayNode().addAll(elements);
    }
}
