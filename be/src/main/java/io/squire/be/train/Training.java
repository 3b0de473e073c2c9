package io.squire.be.train;

import java.util.Optional;

/**
 * What a vector index needs before its vectors can be encoded.
 *
 * @param codebook for product quantisation, in Lance's layout: by sub-vector, then code
 */
public record Training(Vectors centroids, Optional<Vectors> codebook) {}
