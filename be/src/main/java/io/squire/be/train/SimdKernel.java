package io.squire.be.train;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorSpecies;

/**
 * Puts points across the lanes and broadcasts centroids, so that no sum or maximum crosses lanes, however short the
 * vectors are. Two registers of points against four centroids make eight independent sums, which keep two FMA units
 * busy. It is one method because a vector that is passed to a call that is not inlined becomes an object on the heap.
 */
final class SimdKernel implements Kernel {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();
    private static final int WIDTH = 2 * LANES;

    @Override
    public int width() {
        return WIDTH;
    }

    @Override
    public void scan(
            float[] points, int first, int dimension, float[] tiles, int firstLabel, float[] scores, float[] labels) {
        int block = first * dimension;
        float label = firstLabel;
        for (int tile = 0; tile < tiles.length; tile += TILE * (dimension + 1)) {
            FloatVector a0 = FloatVector.broadcast(SPECIES, tiles[tile]);
            FloatVector b0 = FloatVector.broadcast(SPECIES, tiles[tile + 1]);
            FloatVector c0 = FloatVector.broadcast(SPECIES, tiles[tile + 2]);
            FloatVector d0 = FloatVector.broadcast(SPECIES, tiles[tile + 3]);
            FloatVector a1 = a0;
            FloatVector b1 = b0;
            FloatVector c1 = c0;
            FloatVector d1 = d0;
            for (int i = 0; i < dimension; i++) {
                FloatVector x0 = FloatVector.fromArray(SPECIES, points, block + i * WIDTH);
                FloatVector x1 = FloatVector.fromArray(SPECIES, points, block + i * WIDTH + LANES);
                int at = tile + TILE + i * TILE;
                FloatVector y = FloatVector.broadcast(SPECIES, tiles[at]);
                a0 = x0.fma(y, a0);
                a1 = x1.fma(y, a1);
                y = FloatVector.broadcast(SPECIES, tiles[at + 1]);
                b0 = x0.fma(y, b0);
                b1 = x1.fma(y, b1);
                y = FloatVector.broadcast(SPECIES, tiles[at + 2]);
                c0 = x0.fma(y, c0);
                c1 = x1.fma(y, c1);
                y = FloatVector.broadcast(SPECIES, tiles[at + 3]);
                d0 = x0.fma(y, d0);
                d1 = x1.fma(y, d1);
            }
            FloatVector labelA = FloatVector.broadcast(SPECIES, label);
            FloatVector labelB = FloatVector.broadcast(SPECIES, label + 1);
            FloatVector labelC = FloatVector.broadcast(SPECIES, label + 2);
            FloatVector labelD = FloatVector.broadcast(SPECIES, label + 3);
            label += TILE;

            FloatVector best = FloatVector.fromArray(SPECIES, scores, first);
            FloatVector chosen = FloatVector.fromArray(SPECIES, labels, first);
            VectorMask<Float> left = a0.lt(b0);
            VectorMask<Float> right = c0.lt(d0);
            a0 = a0.blend(b0, left);
            c0 = c0.blend(d0, right);
            VectorMask<Float> later = a0.lt(c0);
            a0 = a0.blend(c0, later);
            VectorMask<Float> better = best.lt(a0);
            best.blend(a0, better).intoArray(scores, first);
            chosen.blend(labelA.blend(labelB, left).blend(labelC.blend(labelD, right), later), better)
                    .intoArray(labels, first);

            best = FloatVector.fromArray(SPECIES, scores, first + LANES);
            chosen = FloatVector.fromArray(SPECIES, labels, first + LANES);
            left = a1.lt(b1);
            right = c1.lt(d1);
            a1 = a1.blend(b1, left);
            c1 = c1.blend(d1, right);
            later = a1.lt(c1);
            a1 = a1.blend(c1, later);
            better = best.lt(a1);
            best.blend(a1, better).intoArray(scores, first + LANES);
            chosen.blend(labelA.blend(labelB, left).blend(labelC.blend(labelD, right), later), better)
                    .intoArray(labels, first + LANES);
        }
    }
}
