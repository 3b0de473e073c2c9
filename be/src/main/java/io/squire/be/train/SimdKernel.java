package io.squire.be.train;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorSpecies;

/**
 * Puts points across the lanes and broadcasts centroids, so that no sum or maximum crosses lanes, however short the
 * vectors are. Two registers of points against four centroids make eight independent sums, which keep two FMA units
 * busy. AVX-512 has the registers for twice as many, and then spends fewer instructions on each multiplication.
 *
 * <p>It is one method because a vector that is passed to a call that is not inlined becomes an object on the heap.
 * A loop over the registers made it up to a quarter slower.
 */
final class SimdKernel implements Kernel {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();
    private static final boolean WIDE = SPECIES.vectorBitSize() == 512;
    private static final int WIDTH = (WIDE ? 4 : 2) * LANES;

    /**
     * In so long a method the compiler loses track of a vector's class. Unless it then happens to have a profile of
     * {@code intoArray}, it stores through the heap for good, at half the speed. A cast to this class is free.
     */
    private static final Class<? extends FloatVector> EXACT =
            FloatVector.zero(SPECIES).getClass();

    @Override
    public int width() {
        return WIDTH;
    }

    @Override
    public void scan(
            float[] points, int first, int dimension, float[] tiles, int firstLabel, float[] scores, float[] labels) {
        float label = firstLabel;
        for (int tile = 0; tile < tiles.length; tile += TILE * (dimension + 1)) {
            FloatVector a0 = FloatVector.broadcast(SPECIES, tiles[tile]), a1 = a0, a2 = a0, a3 = a0;
            FloatVector b0 = FloatVector.broadcast(SPECIES, tiles[tile + 1]), b1 = b0, b2 = b0, b3 = b0;
            FloatVector c0 = FloatVector.broadcast(SPECIES, tiles[tile + 2]), c1 = c0, c2 = c0, c3 = c0;
            FloatVector d0 = FloatVector.broadcast(SPECIES, tiles[tile + 3]), d1 = d0, d2 = d0, d3 = d0;
            // One counter serves both arrays, because the loop is bound by its number of instructions.
            int block = first * dimension - (tile + TILE) * (WIDTH / TILE);
            for (int at = tile + TILE, end = at + TILE * dimension; at < end; at += TILE) {
                int row = at * (WIDTH / TILE) + block;
                FloatVector x0 = FloatVector.fromArray(SPECIES, points, row);
                FloatVector x1 = FloatVector.fromArray(SPECIES, points, row + LANES);
                FloatVector x2 = WIDE ? FloatVector.fromArray(SPECIES, points, row + 2 * LANES) : x0;
                FloatVector x3 = WIDE ? FloatVector.fromArray(SPECIES, points, row + 3 * LANES) : x0;
                FloatVector y = FloatVector.broadcast(SPECIES, tiles[at]);
                a0 = x0.fma(y, a0);
                a1 = x1.fma(y, a1);
                a2 = WIDE ? x2.fma(y, a2) : a2;
                a3 = WIDE ? x3.fma(y, a3) : a3;
                y = FloatVector.broadcast(SPECIES, tiles[at + 1]);
                b0 = x0.fma(y, b0);
                b1 = x1.fma(y, b1);
                b2 = WIDE ? x2.fma(y, b2) : b2;
                b3 = WIDE ? x3.fma(y, b3) : b3;
                y = FloatVector.broadcast(SPECIES, tiles[at + 2]);
                c0 = x0.fma(y, c0);
                c1 = x1.fma(y, c1);
                c2 = WIDE ? x2.fma(y, c2) : c2;
                c3 = WIDE ? x3.fma(y, c3) : c3;
                y = FloatVector.broadcast(SPECIES, tiles[at + 3]);
                d0 = x0.fma(y, d0);
                d1 = x1.fma(y, d1);
                d2 = WIDE ? x2.fma(y, d2) : d2;
                d3 = WIDE ? x3.fma(y, d3) : d3;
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
            EXACT.cast(best.blend(a0, better)).intoArray(scores, first);
            EXACT.cast(chosen.blend(labelA.blend(labelB, left).blend(labelC.blend(labelD, right), later), better))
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
            EXACT.cast(best.blend(a1, better)).intoArray(scores, first + LANES);
            EXACT.cast(chosen.blend(labelA.blend(labelB, left).blend(labelC.blend(labelD, right), later), better))
                    .intoArray(labels, first + LANES);

            if (!WIDE) {
                continue;
            }

            best = FloatVector.fromArray(SPECIES, scores, first + 2 * LANES);
            chosen = FloatVector.fromArray(SPECIES, labels, first + 2 * LANES);
            left = a2.lt(b2);
            right = c2.lt(d2);
            a2 = a2.blend(b2, left);
            c2 = c2.blend(d2, right);
            later = a2.lt(c2);
            a2 = a2.blend(c2, later);
            better = best.lt(a2);
            EXACT.cast(best.blend(a2, better)).intoArray(scores, first + 2 * LANES);
            EXACT.cast(chosen.blend(labelA.blend(labelB, left).blend(labelC.blend(labelD, right), later), better))
                    .intoArray(labels, first + 2 * LANES);

            best = FloatVector.fromArray(SPECIES, scores, first + 3 * LANES);
            chosen = FloatVector.fromArray(SPECIES, labels, first + 3 * LANES);
            left = a3.lt(b3);
            right = c3.lt(d3);
            a3 = a3.blend(b3, left);
            c3 = c3.blend(d3, right);
            later = a3.lt(c3);
            a3 = a3.blend(c3, later);
            better = best.lt(a3);
            EXACT.cast(best.blend(a3, better)).intoArray(scores, first + 3 * LANES);
            EXACT.cast(chosen.blend(labelA.blend(labelB, left).blend(labelC.blend(labelD, right), later), better))
                    .intoArray(labels, first + 3 * LANES);
        }
    }
}
