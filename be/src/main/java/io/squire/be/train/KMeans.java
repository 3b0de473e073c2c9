package io.squire.be.train;

import java.io.IOException;

/** Clusters by Euclidean distance. */
public interface KMeans {
    /** The most rounds that training takes. More cost much and add little recall. */
    int ITERATIONS = 10;

    /** Returns exactly {@code k} centroids, given at least as many points. */
    Vectors cluster(Vectors points, int k) throws IOException;
}
