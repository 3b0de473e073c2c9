package io.squire.be.text;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** Scores rows as Lance does, from how common the query's terms are in the whole table. */
public final class Bm25 {
    private static final double K1 = 1.2;
    private static final double B = 0.75;

    private final double[] holders;
    private double rows;
    private double tokens;
    private double[] weights = {};

    /** Starts without any row. */
    public Bm25(int terms) {
        holders = new double[terms];
    }

    /** Counts rows, as so many times themselves. */
    public void count(TextQuery query, Documents some, double weight) {
        rows += weight * some.size();
        tokens += weight * some.tokens.length;
        query.visit(some, (row, counts, length, matches) -> {
            for (int term = 0; term < counts.length; term++) {
                holders[term] += counts[term] > 0 ? weight : 0;
            }
        });
    }

    /** Replaces the estimate of how many rows so far hold a term. */
    public void correct(int term, DoubleUnaryOperator holding) {
        holders[term] = holding.applyAsDouble(holders[term]);
    }

    public double holders(int term) {
        return holders[term];
    }

    /** No row may be counted afterwards. */
    public float score(int[] counts, int length) {
        if (weights.length == 0) {
            weights = Arrays.stream(holders)
                    .map(held -> Math.log(1 + (Math.max(0, rows - held) + 0.5) / (held + 0.5)))
                    .toArray();
        }
        double damping = K1 * (1 - B + B * (tokens > 0 ? length * rows / tokens : 1));
        double score = 0;
        for (int term = 0; term < counts.length; term++) {
            score += weights[term] * counts[term] * (K1 + 1) / (counts[term] + damping);
        }
        return (float) score;
    }
}
