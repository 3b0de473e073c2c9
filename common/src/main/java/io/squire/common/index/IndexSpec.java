package io.squire.common.index;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import io.squire.common.Spelling;
import io.squire.common.config.TypedProperties;
import io.squire.thrift.TIndexEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An index type with checked properties, in canonical spelling. Problems throw {@link InvalidIndexException}. */
public record IndexSpec(IndexKind kind, Map<String, String> properties) {
    /** The property that chooses the type under {@code USING ANN}. */
    public static final String INDEX_TYPE = "index_type";

    private static final ObjectMapper JSON = new ObjectMapper();

    private static final ImmutableMap<IndexProperty<?>, String> SHOWN = ImmutableMap.of(
            IndexProperty.METRIC,
            "/metric_type",
            IndexProperty.NUM_SUB_VECTORS,
            "/compression/num_sub_vectors",
            IndexProperty.NUM_BITS,
            "/compression/num_bits",
            IndexProperty.HNSW_M,
            "/hnsw/max_connections",
            IndexProperty.EF_CONSTRUCTION,
            "/hnsw/construction_ef");

    public IndexSpec {
        properties = ImmutableSortedMap.copyOf(properties);
    }

    /** Checks properties as a user typed them. */
    public static IndexSpec parse(IndexKind kind, Collection<Map.Entry<String, String>> typed) {
        Map<String, String> checked = new HashMap<>();
        TypedProperties.byKey(typed, InvalidIndexException::new).forEach((key, value) -> {
            if (!(kind.isVector() && key.equals(INDEX_TYPE))) {
                checked.put(key, property(kind, key).parse(value).toString());
            }
        });
        return new IndexSpec(kind, checked);
    }

    /** Reads the {@code index_type} and {@code properties_json} of a mutation request. */
    public static IndexSpec fromWire(String indexType, @Nullable String propertiesJson) {
        IndexKind kind = IndexKind.named(indexType)
                .orElseThrow(() -> new InvalidIndexException("Index type '" + indexType + "' is not supported"));
        try {
            Map<String, String> typed = propertiesJson == null
                    ? Map.of()
                    : JSON.readValue(propertiesJson, new TypeReference<Map<String, String>>() {});
            if (typed == null || typed.values().stream().anyMatch(Objects::isNull)) {
                throw new InvalidIndexException("The index properties must be an object of strings");
            }
            return parse(kind, typed.entrySet());
        } catch (JsonProcessingException e) {
            throw new InvalidIndexException("The index properties are malformed: " + e.getOriginalMessage());
        }
    }

    /** Lance's trainer runs inside the build, so segments could not share its result. */
    public boolean splittable() {
        return kind.segments() == IndexKind.Segments.MANY
                && !find(IndexProperty.TRAINER).equals(Optional.of("lance"));
    }

    /**
     * The first way in which an existing index is not this one, as a clause. What Lance does not expose, the number of
     * partitions, and what is not stated other than num_bits, are no difference.
     */
    public Optional<String> differenceFrom(TIndexEntry index) {
        if (!index.isSetIndex_type()) {
            return Optional.of("its definition cannot be read");
        }
        if (!IndexKind.named(index.getIndex_type()).equals(Optional.of(kind))) {
            return Optional.of("its type is " + index.getIndex_type());
        }
        Map<String, String> wanted = withDefault(IndexProperty.NUM_BITS, VectorSizing.defaultBits(kind)).properties;
        return shownProperties(kind, index).entrySet().stream()
                .filter(stored ->
                        !wanted.getOrDefault(stored.getKey(), stored.getValue()).equalsIgnoreCase(stored.getValue()))
                .findFirst()
                .map(stored -> "its " + stored.getKey() + " is " + stored.getValue());
    }

    /** Those that SHOW INDEX has of a vector index, by our keys. */
    public static Map<String, String> shownProperties(IndexKind kind, TIndexEntry index) {
        Map<String, String> shown = new LinkedHashMap<>();
        try {
            JsonNode stored = JSON.readTree(index.getProperties_json());
            SHOWN.forEach((property, pointer) -> {
                if (kind.properties().contains(property) && stored.at(pointer).isValueNode()) {
                    shown.put(property.key(), stored.at(pointer).asText());
                }
            });
        } catch (JsonProcessingException e) {
            throw new InvalidIndexException("The properties of index '" + index.getName() + "' cannot be read");
        }
        return shown;
    }

    public String propertiesJson() {
        return JSON.valueToTree(properties).toString();
    }

    public <T> Optional<T> find(IndexProperty<T> property) {
        return Optional.ofNullable(properties.get(property.key())).map(property::parse);
    }

    /** For a property that {@link #resolve} fills in. */
    public <T> T get(IndexProperty<T> property) {
        return find(property).orElseThrow();
    }

    /** Fills in the defaults that depend on the data, and checks that the table can be indexed this way. */
    public IndexSpec resolve(FieldPath column, long rows) {
        kind.checkColumn(column);
        if (kind == IndexKind.INVERTED) {
            return TextOptions.resolve(this);
        }
        return kind.isVector() ? VectorSizing.resolve(this, column, rows) : this;
    }

    /** As {@link #resolve}, with the defaults that suit a recall@10. */
    public IndexSpec resolveFor(double targetRecall, FieldPath column, long rows) {
        kind.checkColumn(column);
        return VectorSizing.suitedTo(targetRecall, this, column).resolve(column, rows);
    }

    /** A resolved vector index, for a segment that takes the training of another. */
    public IndexSpec sharingTraining() {
        Map<String, String> shared = new HashMap<>(properties);
        shared.put(IndexProperty.TRAINER.key(), "squire");
        return new IndexSpec(kind, shared);
    }

    /** This definition, with the value for a property that is not stated and that the type uses. */
    <T> IndexSpec withDefault(IndexProperty<T> property, T value) {
        Map<String, String> more = new HashMap<>(properties);
        if (kind.properties().contains(property)) {
            more.putIfAbsent(property.key(), String.valueOf(value));
        }
        return new IndexSpec(kind, more);
    }

    private static IndexProperty<?> property(IndexKind kind, String key) {
        List<String> keys = kind.properties().stream().map(IndexProperty::key).toList();
        int position = keys.indexOf(key);
        if (position < 0) {
            keys = Stream.concat(
                            keys.stream(),
                            (kind.isVector() ? Stream.of("max_lag", "target_recall") : Stream.of("max_lag")))
                    .toList();
            String takes = String.join(", ", keys);
            throw new InvalidIndexException("%s has no property '%s' (it takes %s)%s"
                    .formatted(kind, key, takes, Spelling.suggestion(key, keys)));
        }
        return kind.properties().get(position);
    }
}
