package io.squire.be.resident;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** Rows lie across the lanes. It needs only shifts, products and sums, which every JDK from 17 compiles to single instructions. */
final class SimdSearchKernel implements SearchKernel {
    private static final VectorSpecies<Short> SHORTS =
            ShortVector.SPECIES_PREFERRED.length() > LANES ? ShortVector.SPECIES_512 : ShortVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    private static final VectorSpecies<Short> AS_MANY_SHORTS =
            VectorSpecies.of(short.class, VectorShape.forBitSize(FLOATS.vectorBitSize() / 2));

    @Override
    public void products(short[] codes, int rows, short[] weights, short origin, short[] sums) {
        int row = 0;
        // Spreading a weight over the lanes costs as much as using it, so it serves two registers where it can.
        for (; row + SHORTS.length() < rows; row += 2 * SHORTS.length()) {
            ShortVector first = ShortVector.broadcast(SHORTS, origin);
            ShortVector second = first;
            for (int w = 0, at = row; w < weights.length; w += CODES_A_WORD, at += rows) {
                ShortVector w0 = ShortVector.broadcast(SHORTS, weights[w]);
                ShortVector w1 = ShortVector.broadcast(SHORTS, weights[w + 1]);
                ShortVector w2 = ShortVector.broadcast(SHORTS, weights[w + 2]);
                ShortVector w3 = ShortVector.broadcast(SHORTS, weights[w + 3]);
                ShortVector word = ShortVector.fromArray(SHORTS, codes, at);
                first = first.add(word.mul(w0)
                        .add(word.lanewise(VectorOperators.LSHR, 4).mul(w1))
                        .add(word.lanewise(VectorOperators.LSHR, 8)
                                .mul(w2)
                                .add(word.lanewise(VectorOperators.LSHR, 12).mul(w3))));
                word = ShortVector.fromArray(SHORTS, codes, at + SHORTS.length());
                second = second.add(word.mul(w0)
                        .add(word.lanewise(VectorOperators.LSHR, 4).mul(w1))
                        .add(word.lanewise(VectorOperators.LSHR, 8)
                                .mul(w2)
                                .add(word.lanewise(VectorOperators.LSHR, 12).mul(w3))));
            }
            first.intoArray(sums, row);
            second.intoArray(sums, row + SHORTS.length());
        }
        if (row < rows) {
            ShortVector even = ShortVector.broadcast(SHORTS, origin);
            ShortVector odd = ShortVector.zero(SHORTS);
            for (int w = 0, at = row; w < weights.length; w += CODES_A_WORD, at += rows) {
                ShortVector word = ShortVector.fromArray(SHORTS, codes, at);
                even = even.add(word.mul(weights[w])
                        .add(word.lanewise(VectorOperators.LSHR, 8).mul(weights[w + 2])));
                odd = odd.add(word.lanewise(VectorOperators.LSHR, 4)
                        .mul(weights[w + 1])
                        .add(word.lanewise(VectorOperators.LSHR, 12).mul(weights[w + 3])));
            }
            even.add(odd).intoArray(sums, row);
        }
    }

    @Override
    public void estimate(short[] codes, int terms, int rows, short[] sums, float factor, float margin, float[] into) {
        for (int row = 0; row < rows; row += FLOATS.length()) {
            int at = terms + row;
            IntVector upper = (IntVector)
                    ShortVector.fromArray(AS_MANY_SHORTS, codes, at).convertShape(VectorOperators.S2I, INTS, 0);
            IntVector lower = (IntVector)
                    ShortVector.fromArray(AS_MANY_SHORTS, codes, at + rows).convertShape(VectorOperators.S2I, INTS, 0);
            IntVector scale = (IntVector) ShortVector.fromArray(AS_MANY_SHORTS, codes, at + 2 * rows)
                    .convertShape(VectorOperators.S2I, INTS, 0);
            IntVector error = (IntVector) ShortVector.fromArray(AS_MANY_SHORTS, codes, at + 3 * rows)
                    .convertShape(VectorOperators.S2I, INTS, 0);
            FloatVector sum = (FloatVector)
                    ShortVector.fromArray(AS_MANY_SHORTS, sums, row).convertShape(VectorOperators.S2F, FLOATS, 0);
            upper.lanewise(VectorOperators.LSHL, Short.SIZE)
                    .or(lower.and(0xffff))
                    .reinterpretAsFloats()
                    .sub(scale.lanewise(VectorOperators.LSHL, Short.SIZE)
                            .reinterpretAsFloats()
                            .mul(factor)
                            .mul(sum))
                    .sub(error.lanewise(VectorOperators.LSHL, Short.SIZE)
                            .reinterpretAsFloats()
                            .mul(margin))
                    .intoArray(into, row);
        }
    }

    @Override
    public float squaredDistance(float[] query, float[] values, int at) {
        FloatVector sums = FloatVector.zero(FLOATS);
        int d = 0;
        // Two sums, so that an addition need not wait for the one before.
        FloatVector others = sums;
        for (; d + 2 * FLOATS.length() <= query.length; d += 2 * FLOATS.length()) {
            int next = d + FLOATS.length();
            FloatVector other =
                    FloatVector.fromArray(FLOATS, query, next).sub(FloatVector.fromArray(FLOATS, values, at + next));
            others = others.add(other.mul(other));
            FloatVector difference =
                    FloatVector.fromArray(FLOATS, query, d).sub(FloatVector.fromArray(FLOATS, values, at + d));
            sums = sums.add(difference.mul(difference));
        }
        float sum = sums.add(others).reduceLanes(VectorOperators.ADD);
        for (; d < query.length; d++) {
            sum += (query[d] - values[at + d]) * (query[d] - values[at + d]);
        }
        return sum;
    }

    @Override
    public float product(float[] query, float[] values, int at) {
        FloatVector sums = FloatVector.zero(FLOATS);
        int d = 0;
        for (; d < FLOATS.loopBound(query.length); d += FLOATS.length()) {
            sums = sums.add(FloatVector.fromArray(FLOATS, query, d).mul(FloatVector.fromArray(FLOATS, values, at + d)));
        }
        float sum = sums.reduceLanes(VectorOperators.ADD);
        for (; d < query.length; d++) {
            sum += query[d] * values[at + d];
        }
        return sum;
    }
}
