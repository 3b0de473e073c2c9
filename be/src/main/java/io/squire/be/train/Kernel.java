package io.squire.be.train;

/**
 * The inner loop of k-means: finds, for a block of points, the centroid with the highest score, which is its bias plus
 * its dot product with the point. All kernels add in the same order, so their results are equal to the last bit.
 */
interface Kernel {
    /** How many centroids a kernel takes at a time. */
    int TILE = 4;

    /** Below so many multiplications in a pass, compiling the SIMD kernel takes longer than it saves. */
    long SMALL_WORK = 1 << 24;

    /** The points in a block. */
    int width();

    /**
     * Updates the best score and label of each point in a block. Of equal scores the first wins.
     *
     * @param points in blocks; a block holds coordinate 0 of all its points, then coordinate 1, and so on
     * @param first the position of the block's first point
     * @param tiles whole tiles; a tile holds the biases of its centroids, then their coordinates as in a block
     * @param firstLabel the label of the first centroid
     * @param labels floats, so that one comparison selects both score and label
     */
    void scan(float[] points, int first, int dimension, float[] tiles, int firstLabel, float[] scores, float[] labels);

    static Kernel forWork(long multiplications) {
        return multiplications < SMALL_WORK ? new ScalarKernel() : fastest();
    }

    /** The SIMD kernel if this JVM has the Vector API and the processor has vectors, and otherwise the scalar one. */
    static Kernel fastest() {
        return KernelJvm.simd("io.squire.be.train.SimdKernel", Kernel.class)
                .filter(simd -> simd.width() >= ScalarKernel.WIDTH)
                .orElseGet(ScalarKernel::new);
    }
}
