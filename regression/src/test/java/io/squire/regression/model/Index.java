package io.squire.regression.model;

import java.util.Map;

/**
 * An index as the model knows it. A column has at most one.
 *
 * @param partitions 0 leaves them to the builder
 */
record Index(IndexType type, String column, boolean bySquire, String metric, int partitions) {
    String name() {
        return "on_" + column;
    }

    String using() {
        return switch (type) {
            case ZONEMAP -> "ZONEMAP PROPERTIES ('rows_per_zone'='64')";
            case BLOOM_FILTER -> "BLOOM_FILTER PROPERTIES ('number_of_items'='64')";
            case INVERTED_WITH_POSITIONS -> "INVERTED PROPERTIES ('with_position'='true')";
            default ->
                !column.equals("v")
                        ? type.name()
                        : "ANN PROPERTIES ('index_type'='%s', 'metric'='%s'%s)"
                                .formatted(
                                        type, metric, partitions == 0 ? "" : ", 'num_partitions'='" + partitions + "'");
        };
    }

    Map<String, Object> lanceDbOptions() {
        if (!column.equals("v")) {
            return column.equals("body") ? Map.of("withPosition", type == IndexType.INVERTED_WITH_POSITIONS) : Map.of();
        }
        return partitions == 0
                ? Map.of("distanceType", metric)
                : Map.of("distanceType", metric, "numPartitions", partitions);
    }

    String label() {
        return type + (bySquire ? " by Squire" : " by LanceDB");
    }
}
