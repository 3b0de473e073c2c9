package io.squire.be.check;

import com.google.common.primitives.Ints;
import io.squire.be.check.Neighbours.Probe;
import io.squire.be.segment.VectorFiles;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import io.squire.common.index.VectorSizing;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/** Where an index has put the true neighbours of some queries, and so how many partitions a search needs to meet them. */
final class Placement {
    /** A neighbour is a near copy below this share of the query's squared distance from the nearest centroid. */
    private static final double COPY_DISTANCE = 0.5;

    private static final int LEAST_TELLING_SHARE = 5;

    private final List<Probe> probes;
    private final Vectors centroids;
    private final Map<Long, Entry> entries = new HashMap<>();
    private final int[][] turns;
    /** By query: the turns of its neighbours' partitions. A row that the index lacks has none. */
    private final int[][] needed;

    /** By query: the turns of the neighbours that are not its copies, which lie in its partition as a matter of course. A row that the index lacks never has its turn. */
    private final List<int[]> telling;

    private final boolean tellsLittle;
    private final int leastProbes;

    /** A row as the index holds it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Entry(int partition, byte[] code) {}

    /** Takes segments that share their centroids. */
    Placement(
            List<Probe> probes, Metric metric, List<VectorFiles> segments, boolean withCodes, BufferAllocator allocator)
            throws IOException {
        this.probes = probes;
        centroids = segments.get(0).centroids();
        long[] wanted = probes.stream()
                .flatMap(probe -> probe.nearest().stream())
                .mapToLong(row -> row)
                .sorted()
                .toArray();
        for (VectorFiles segment : segments) {
            segment.read(withCodes, allocator, runs -> runs.forEach(run -> pick(wanted, run)));
        }
        turns = probes.parallelStream().map(probe -> turns(probe, metric)).toArray(int[][]::new);
        needed = IntStream.range(0, probes.size())
                .mapToObj(query -> probes.get(query).nearest().stream()
                        .flatMap(row -> entry(row).stream())
                        .mapToInt(entry -> turns[query][entry.partition()])
                        .toArray())
                .toArray(int[][]::new);
        List<int[]> others = IntStream.range(0, probes.size())
                .mapToObj(query -> turnsOf(query, copyDistance(query, metric)))
                .filter(found -> found.length > 0)
                .toList();
        boolean enough = others.size() * LEAST_TELLING_SHARE >= probes.size();
        telling = enough
                ? others
                : IntStream.range(0, probes.size())
                        .mapToObj(query -> turnsOf(query, Double.NEGATIVE_INFINITY))
                        .toList();
        boolean mostlyCopies =
                2 * others.stream().mapToInt(found -> found.length).sum()
                        < Arrays.stream(needed).mapToInt(found -> found.length).sum();
        tellsLittle = !enough || mostlyCopies;
        leastProbes = tellsLittle ? VectorSizing.probesByRule(centroids.count(), metric == Metric.DOT) : 1;
    }

    /** Whether the rows have so many copies that they tell little of other queries. */
    boolean tellsLittle() {
        return tellsLittle;
    }

    int leastProbes() {
        return leastProbes;
    }

    List<Probe> probes() {
        return probes;
    }

    Vectors centroids() {
        return centroids;
    }

    Optional<Entry> entry(long neighbour) {
        return Optional.ofNullable(entries.get(neighbour));
    }

    /** How many partitions a query probes before this one. */
    int turn(int query, int partition) {
        return turns[query][partition];
    }

    /** How many of a query's neighbours lie in the partitions that it probes. */
    int met(int query, int nprobes) {
        int met = 0;
        for (int turn : needed[query]) {
            met += turn < nprobes ? 1 : 0;
        }
        return met;
    }

    /** The recall of a search that ranks exactly. */
    Estimate recall(int nprobes) {
        return Estimate.of(telling.stream()
                .mapToDouble(found -> (double) IntStream.of(found)
                                .filter(turn -> turn < nprobes)
                                .count()
                        / found.length));
    }

    /** More partitions than these add no neighbour. */
    int mostUseful() {
        return Math.max(
                leastProbes,
                1 + Arrays.stream(needed).flatMapToInt(Arrays::stream).max().orElse(0));
    }

    private double copyDistance(int query, Metric metric) {
        Probe probe = probes.get(query);
        return metric == Metric.DOT || !probe.isOfTheTable()
                ? Double.NEGATIVE_INFINITY
                : COPY_DISTANCE
                        * metric.between(
                                probe.vector(),
                                centroids.values(),
                                Ints.indexOf(turns[query], 0) * centroids.dimension());
    }

    private int[] turnsOf(int query, double beyond) {
        return probes.get(query).distances().entrySet().stream()
                .filter(neighbour -> neighbour.getValue() > beyond)
                .mapToInt(neighbour -> entry(neighbour.getKey())
                        .map(entry -> turns[query][entry.partition()])
                        .orElse(Integer.MAX_VALUE))
                .toArray();
    }

    private void pick(long[] wanted, VectorFiles.Run run) {
        int bytes = run.codes().length / run.ids().length;
        for (int row = 0; row < run.ids().length; row++) {
            if (Arrays.binarySearch(wanted, run.ids()[row]) >= 0) {
                entries.put(
                        run.ids()[row],
                        new Entry(run.partition(), Arrays.copyOfRange(run.codes(), row * bytes, (row + 1) * bytes)));
            }
        }
    }

    private int[] turns(Probe probe, Metric metric) {
        // The distance, as an integer of the same order, above the partition.
        long[] keys = new long[centroids.count()];
        for (int partition = 0; partition < keys.length; partition++) {
            int bits = Float.floatToIntBits(
                    metric.between(probe.vector(), centroids.values(), partition * centroids.dimension()));
            keys[partition] = (long) (bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << Integer.SIZE | partition;
        }
        Arrays.sort(keys);
        int[] turns = new int[keys.length];
        for (int turn = 0; turn < keys.length; turn++) {
            turns[(int) keys[turn]] = turn;
        }
        return turns;
    }
}
