package io.squire.be.dataset;

import io.squire.be.error.BackendException;
import java.util.stream.Stream;
import org.lance.index.DistanceType;

/** The names of distance metrics. */
public final class DistanceMetrics {
    private DistanceMetrics() {}

    public static DistanceType named(String name) {
        return Stream.of(DistanceType.values())
                .filter(metric -> metric.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() ->
                        BackendException.invalid("Unknown metric '" + name + "'; use l2, cosine, dot or hamming"));
    }
}
