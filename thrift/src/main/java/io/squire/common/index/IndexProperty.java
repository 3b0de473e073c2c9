package io.squire.common.index;

import io.squire.common.config.ValueType;

/** One key of an index's PROPERTIES clause. */
public record IndexProperty<T>(String key, ValueType<T> type) {
    public static final IndexProperty<String> METRIC =
            new IndexProperty<>("metric", ValueType.oneOf("l2", "cosine", "dot"));
    public static final IndexProperty<Integer> NUM_PARTITIONS =
            new IndexProperty<>("num_partitions", ValueType.positive());
    public static final IndexProperty<Integer> NUM_SUB_VECTORS =
            new IndexProperty<>("num_sub_vectors", ValueType.positive());
    public static final IndexProperty<Integer> NUM_BITS = new IndexProperty<>("num_bits", ValueType.integer(8, 8));

    T parse(String text) {
        return type.parse(text)
                .orElseThrow(() -> new InvalidIndexException(
                        "Property '" + key + "' must be " + type.expected() + ", but is '" + text + "'"));
    }
}
