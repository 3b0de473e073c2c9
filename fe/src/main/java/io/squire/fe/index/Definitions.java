package io.squire.fe.index;

import com.google.common.collect.Maps;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.Policy;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.thrift.TField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes an index's definition of what a statement or a rule says. Refusals throw {@link InvalidIndexException}. */
public record Definitions(Config config) {
    private static final String ANN = "ANN";

    /** The keys of the properties are in lower case. */
    public IndexPlan.Definition of(
            TableName table,
            List<TField> schema,
            List<List<String>> columns,
            Optional<String> using,
            Map<String, String> properties) {
        Optional<IndexKind> stated = using.map(name -> kind(name, properties));
        FieldPath column = Decider.column(table, schema, only(columns));
        // A list of text usually holds tags, which are filtered and not searched. Only a text index has properties to
        // state.
        IndexKind usual = IndexKind.LABEL_LIST.takes(column) && Policy.KEYS.containsAll(properties.keySet())
                ? IndexKind.LABEL_LIST
                : IndexKind.usualFor(column);
        IndexKind kind = stated.orElseGet(() -> usual.isVector() ? kind(ANN, properties) : usual);
        kind.checkColumn(column);
        return of(column.names(), kind, properties);
    }

    /** Checks all that does not depend on a table. */
    public IndexRule rule(
            Scope scope,
            String name,
            List<List<String>> columns,
            Optional<String> using,
            Map<String, String> properties) {
        if (using.isEmpty() && !Set.of(Policy.MAX_LAG).containsAll(properties.keySet())) {
            throw new InvalidIndexException("The properties of an index depend on its type; state that with USING");
        }
        if (properties.containsKey(IndexProperty.QUERY_TABLE.key())) {
            throw new InvalidIndexException("A rule takes no query_table, which belongs to one table; leave it out");
        }
        IndexKind kind = using.map(type -> kind(type, properties)).orElse(IndexKind.BTREE);
        return new IndexRule(
                scope,
                new IndexName(name).display(),
                of(only(columns), kind, properties).column(),
                using.orElse(null),
                properties);
    }

    private static List<String> only(List<List<String>> columns) {
        if (columns.size() != 1) {
            throw new InvalidIndexException("A Lance index covers exactly one column; create one index for each");
        }
        return columns.get(0);
    }

    private IndexPlan.Definition of(List<String> column, IndexKind kind, Map<String, String> properties) {
        IndexSpec spec = IndexSpec.parse(
                kind,
                Maps.filterKeys(properties, key -> !Policy.KEYS.contains(key)).entrySet());
        Policy policy = Policy.NONE.with(
                Maps.filterKeys(properties, Policy.KEYS::contains).entrySet(), kind);
        checkCap(spec, IndexProperty.NUM_PARTITIONS, FeConfig.MAX_PARTITIONS);
        checkCap(spec, IndexProperty.NUM_SUB_VECTORS, FeConfig.MAX_SUB_VECTORS);
        return new IndexPlan.Definition(column, spec, policy);
    }

    private static IndexKind kind(String using, Map<String, String> properties) {
        if (using.equalsIgnoreCase(ANN)) {
            String name = properties.getOrDefault(IndexSpec.INDEX_TYPE, IndexKind.IVF_PQ.name());
            return named(name, properties)
                    .filter(IndexKind::isVector)
                    .orElseThrow(() -> new InvalidIndexException(
                            "index_type '%s' is not supported; use one of %s".formatted(name, choices(true))));
        }
        IndexKind kind = named(using, properties)
                .orElseThrow(
                        () -> new InvalidIndexException("Index type %s is not supported; write USING and one of %s, %s"
                                .formatted(using, ANN, choices(false))));
        if (kind.isVector() && properties.containsKey(IndexSpec.INDEX_TYPE) && kind(ANN, properties) != kind) {
            throw new InvalidIndexException("USING and index_type name different types; keep one of them");
        }
        return kind;
    }

    /** Also by the names that pgvector, Doris and LanceDB use. */
    private static Optional<IndexKind> named(String name, Map<String, String> properties) {
        return switch (name.strip().toUpperCase(Locale.ROOT)) {
            case "FTS" -> Optional.of(IndexKind.INVERTED);
            case "HNSW" ->
                Optional.of(
                        "dot".equalsIgnoreCase(properties.get(IndexProperty.METRIC.key()))
                                ? IndexKind.IVF_HNSW_PQ
                                : IndexKind.IVF_HNSW_SQ);
            default -> IndexKind.named(name);
        };
    }

    private static String choices(boolean vector) {
        return Stream.of(IndexKind.values())
                .filter(kind -> kind.isVector() == vector)
                .map(IndexKind::name)
                .collect(Collectors.joining(", "));
    }

    private void checkCap(IndexSpec spec, IndexProperty<Integer> property, ConfigKey<Integer> cap) {
        int limit = config.get(cap);
        spec.find(property).filter(value -> value > limit).ifPresent(value -> {
            throw new InvalidIndexException("%s is %d, above the limit of %d; lower it, or raise %s"
                    .formatted(property.key(), value, limit, cap.name()));
        });
    }
}
