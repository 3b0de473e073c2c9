package io.squire.be.text;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** Scores rows as Lance does, from how common the query's terms are among some rows. Immutable. */
public final class Bm25 {
    static final double K1 = 1.2;
    static final double B = 0.75;

    private final double rows;
    private final double tokens;
    private final double[] documentFrequency;
    private final double[] weights;
    private final double averageLength;

    /** @param documentFrequency for each slot of the query, the rows that hold it */
    public Bm25(double rows, double tokens, double[] documentFrequency) {
        this.rows = rows;
        this.tokens = tokens;
        this.averageLength = tokens > 0 ? tokens / rows : 1;
        this.documentFrequency = documentFrequency;
        this.weights = Arrays.stream(documentFrequency)
                .map(held -> Math.log(1 + (Math.max(0, rows - held) + 0.5) / (held + 0.5)))
                .toArray();
    }

    public static Bm25 ofNoRows(TextQuery query) {
        return new Bm25(0, 0, new double[query.slots().size()]);
    }

    public static Bm25 sum(TextQuery query, List<Bm25> parts) {
        return parts.stream().reduce(ofNoRows(query), (sum, part) -> sum.plus(part, 1));
    }

    /** Counts those of the rows whose addresses pass a test. */
    public static Bm25 of(TextQuery query, Documents some, LongPredicate counted) {
        long rows = 0;
        long tokens = 0;
        for (int row = 0; row < some.size(); row++) {
            if (counted.test(some.address(row))) {
                rows++;
                tokens += some.starts[row + 1] - some.starts[row];
            }
        }
        double[] documentFrequency = new double[query.slots().size()];
        query.visit(some, (row, counts, length, matches) -> {
            if (counted.test(some.address(row))) {
                Arrays.setAll(documentFrequency, slot -> documentFrequency[slot] + Integer.signum(counts[slot]));
            }
        });
        return new Bm25(rows, tokens, documentFrequency);
    }

    /** With further rows, each of which counts so many times. */
    public Bm25 plus(Bm25 other, double times) {
        return new Bm25(
                rows + times * other.rows,
                tokens + times * other.tokens,
                IntStream.range(0, documentFrequency.length)
                        .mapToDouble(slot -> documentFrequency[slot] + times * other.documentFrequency[slot])
                        .toArray());
    }

    /** For each slot, summed. */
    public double postings() {
        return Arrays.stream(documentFrequency).sum();
    }

    public float score(int[] counts, int length) {
        double score = 0;
        for (int slot = 0; slot < counts.length; slot++) {
            if (counts[slot] > 0) {
                score += score(slot, counts[slot], length);
            }
        }
        return (float) score;
    }

    /** What one slot adds to a row's score. */
    double score(int slot, double count, double length) {
        return weights[slot] * count * (K1 + 1) / (count + K1 * (1 - B + B * length / averageLength));
    }

    /** No row's score here is more than so many times its score there, if it holds only terms that both have counted. */
    public double mostTimes(Bm25 other) {
        return Math.max(1, averageLength / other.averageLength)
                * IntStream.range(0, documentFrequency.length)
                        .filter(slot -> documentFrequency[slot] > 0 && other.documentFrequency[slot] > 0)
                        .mapToDouble(slot -> weights[slot] / other.weights[slot])
                        .max()
                        .orElse(1);
    }
}
