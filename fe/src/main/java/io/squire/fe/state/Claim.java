package io.squire.fe.state;

import io.squire.common.index.IndexName;
import java.util.Optional;

/**
 * What an unresolved job keeps other jobs from, whatever catalog they came through.
 *
 * @param index a name as typed; empty for the whole dataset
 */
public record Claim(String uri, Optional<String> index) {
    public static Claim onIndex(String uri, String name) {
        return new Claim(uri, Optional.of(name));
    }

    boolean overlaps(Claim other) {
        return uri.equals(other.uri)
                && (index.isEmpty()
                        || other.index.isEmpty()
                        || index.map(IndexName::normalise).equals(other.index.map(IndexName::normalise)));
    }
}
