package io.squire.be.check;

import io.squire.be.check.Neighbours.Probe;
import io.squire.be.segment.VectorFiles;
import io.squire.be.segment.VectorFiles.Run;
import io.squire.be.train.Encoder;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Ranks the rows of an IVF_PQ index by their codes as Lance would, for all queries in one pass over its files.
 *
 * <p>A code stands for {@code c + r}, a centroid and a residual. Its distance from {@code q} is {@code |q - c|² + (|r|²
 * + 2 c·r) - 2 q·r}, where the middle term is the row's own and the last comes from one table for each query. For the dot
 * product, Lance encodes the vector itself, and only that table is left.
 */
final class CodeRanker implements Ranker {
    /** So many partitions are counted in full, as many again by every second row, and so on. Far ones hold few rivals. */
    private static final int TURNS_PER_STEP = 12;

    private final Placement placement;
    private final List<Integer> queries;
    private final boolean residuals;
    private final Vectors codebook;
    private final int parts;
    private final List<VectorFiles> segments;
    private final BufferAllocator allocator;

    /** @param queries positions in the placement, of queries without a tie, since codes do not show one */
    CodeRanker(
            Placement placement,
            List<Integer> queries,
            Metric metric,
            Vectors codebook,
            List<VectorFiles> segments,
            BufferAllocator allocator) {
        this.placement = placement;
        this.queries = queries;
        this.residuals = metric != Metric.DOT;
        this.codebook = codebook;
        this.parts = codebook.count() / Encoder.CODES;
        this.segments = segments;
        this.allocator = allocator;
    }

    @Override
    public List<Ranks> rank(int nprobes, int width) throws IOException {
        List<Tally> tallies =
                queries.parallelStream().map(query -> new Tally(query, nprobes)).toList();
        for (VectorFiles segment : segments) {
            segment.read(true, allocator, runs -> {
                List<float[]> terms = runs.parallelStream()
                        .map(run -> ownTerms(run.partition(), run.codes()))
                        .toList();
                tallies.parallelStream().forEach(tally -> {
                    for (int i = 0; i < runs.size(); i++) {
                        tally.count(runs.get(i), terms.get(i));
                    }
                });
            });
        }
        return tallies.stream().map(Tally::ranks).toList();
    }

    private float[] ownTerms(int partition, byte[] codes) {
        float[] terms = new float[codes.length / parts];
        for (int row = 0; residuals && row < terms.length; row++) {
            terms[row] = ownTerm(partition, codes, row * parts);
        }
        return terms;
    }

    private float ownTerm(int partition, byte[] codes, int at) {
        float[] centroids = placement.centroids().values();
        float[] words = codebook.values();
        int length = codebook.dimension();
        float sum = 0;
        for (int part = 0; part < parts; part++) {
            int centroid = (partition * parts + part) * length;
            int word = (part * Encoder.CODES + Byte.toUnsignedInt(codes[at + part])) * length;
            float term = 0;
            for (int i = 0; i < length; i++) {
                term += words[word + i] * (words[word + i] + 2 * centroids[centroid + i]);
            }
            sum += term;
        }
        return sum;
    }

    /** Counts, for each neighbour of one query, the other rows whose codes are no further than its own. */
    private final class Tally {
        private final int query;
        private final Probe probe;
        private final int nprobes;
        private final float[] table = new float[codebook.count()];
        /** The neighbours' distances by their codes, rising. */
        private final double[] bars;

        private final int[] rivals;

        Tally(int query, int nprobes) {
            this.query = query;
            this.probe = placement.probes().get(query);
            this.nprobes = nprobes;
            int length = codebook.dimension();
            for (int word = 0; word < table.length; word++) {
                float product = 0;
                for (int i = 0, from = word / Encoder.CODES * length; i < length; i++) {
                    product += probe.vector()[from + i] * codebook.values()[word * length + i];
                }
                table[word] = -2 * product;
            }
            bars = probe.nearest().stream()
                    .flatMap(row -> placement.entry(row).stream())
                    .filter(entry -> placement.turn(query, entry.partition()) < nprobes)
                    .mapToDouble(entry -> toCentroid(entry.partition())
                            + ownTerms(entry.partition(), entry.code())[0]
                            + lookUp(entry.code(), 0))
                    .sorted()
                    .toArray();
            rivals = new int[bars.length];
        }

        void count(Run run, float[] ownTerms) {
            int turn = placement.turn(query, run.partition());
            if (bars.length == 0 || turn >= nprobes) {
                return;
            }
            float toCentroid = toCentroid(run.partition());
            int step = 1 + turn / TURNS_PER_STEP;
            for (int row = (query + run.partition()) % step; row < ownTerms.length; row += step) {
                float distance = toCentroid + ownTerms[row] + lookUp(run.codes(), row * parts);
                if (distance <= bars[bars.length - 1] && isRival(run.ids()[row])) {
                    for (int i = bars.length - 1; i >= 0 && distance <= bars[i]; i--) {
                        rivals[i] += step;
                    }
                }
            }
        }

        Ranks ranks() {
            return new Ranks(
                    query,
                    IntStream.range(0, bars.length).map(i -> i + rivals[i]).toArray());
        }

        private boolean isRival(long row) {
            return row != probe.row() && !probe.nearest().contains(row);
        }

        private float toCentroid(int partition) {
            float[] vector = probe.vector();
            return residuals ? Metric.L2.between(vector, placement.centroids().values(), partition * vector.length) : 0;
        }

        private float lookUp(byte[] codes, int at) {
            float sum = 0;
            for (int part = 0; part < parts; part++) {
                sum += table[part * Encoder.CODES + Byte.toUnsignedInt(codes[at + part])];
            }
            return sum;
        }
    }
}
