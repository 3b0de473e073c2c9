package io.squire.regression.model;

import java.util.List;

/** A row of a search, with its score or distance. */
record Hit(long id, double rank) {
    static List<Long> ids(List<Hit> hits) {
        return hits.stream().map(Hit::id).toList();
    }

    @Override
    public String toString() {
        return id + " at " + (float) rank;
    }
}
