package io.squire.regression.bench;

import java.util.function.LongToDoubleFunction;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The most that a core can do: independent multiply-adds on registers. Compiled apart, and loaded by name. */
final class FmaLoop implements LongToDoubleFunction {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    /** More than the units times their latency, so that none waits. */
    private static final int CHAINS = 10;

    /** Does so many floating-point operations. */
    @Override
    public double applyAsDouble(long operations) {
        int rounds = (int) (operations / (2L * CHAINS * SPECIES.length()));
        FloatVector x = FloatVector.broadcast(SPECIES, 1f / rounds);
        FloatVector y = FloatVector.broadcast(SPECIES, 0.5f);
        FloatVector a = x.add(1), b = x.add(2), c = x.add(3), d = x.add(4), e = x.add(5);
        FloatVector f = x.add(6), g = x.add(7), h = x.add(8), i = x.add(9), j = x.add(10);
        for (int round = 0; round < rounds; round++) {
            a = x.fma(y, a);
            b = x.fma(y, b);
            c = x.fma(y, c);
            d = x.fma(y, d);
            e = x.fma(y, e);
            f = x.fma(y, f);
            g = x.fma(y, g);
            h = x.fma(y, h);
            i = x.fma(y, i);
            j = x.fma(y, j);
        }
        return a.add(b).add(c).add(d).add(e).add(f).add(g).add(h).add(i).add(j).lane(0);
    }
}
