package io.squire.common.index;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableSortedMap;
import io.squire.common.Spelling;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An index type with checked properties, in canonical spelling. Problems throw {@link InvalidIndexException}. */
public record IndexSpec(IndexKind kind, Map<String, String> properties) {
    /** The property that chooses the type under {@code USING ANN}. */
    public static final String INDEX_TYPE = "index_type";

    private static final ObjectMapper JSON = new ObjectMapper();

    public IndexSpec {
        properties = ImmutableSortedMap.copyOf(properties);
    }

    /** Checks properties as a user typed them. */
    public static IndexSpec parse(IndexKind kind, Collection<Map.Entry<String, String>> typed) {
        Map<String, String> checked = new HashMap<>();
        Set<String> seen = new HashSet<>();
        for (Map.Entry<String, String> entry : typed) {
            String key = entry.getKey().strip().toLowerCase(Locale.ROOT);
            if (!seen.add(key)) {
                throw new InvalidIndexException("Property '" + key + "' is given twice; keep one");
            }
            if (!(kind.isVector() && key.equals(INDEX_TYPE))) {
                checked.put(key, property(kind, key).parse(entry.getValue()).toString());
            }
        }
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

    /** Whether the index is as good in several segments, also after another program has merged them. */
    public boolean splittable() {
        return switch (kind) {
            case ZONEMAP -> true;
            // Lance's trainer runs inside the build, so segments could not share its result.
            case IVF_FLAT, IVF_PQ -> !find(IndexProperty.TRAINER).equals(Optional.of("lance"));
            case BTREE, BITMAP, INVERTED, LABEL_LIST, NGRAM, BLOOM_FILTER, IVF_SQ, IVF_RQ, IVF_HNSW_SQ, IVF_HNSW_PQ ->
                false;
        };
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
