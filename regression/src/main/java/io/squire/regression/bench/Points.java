package io.squire.regression.bench;

import java.util.List;
import java.util.function.IntFunction;

/** Vectors to index, and queries that are not among them. */
record Points(int rows, IntFunction<float[]> row, List<float[]> queries) {
    static final int QUERIES = 1000;

    int dimension() {
        return row.apply(0).length;
    }
}
