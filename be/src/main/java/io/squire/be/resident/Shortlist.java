package io.squire.be.resident;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.train.Metric;
import java.util.BitSet;
import java.util.List;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.LongHeap;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/** The rows that may be among the nearest to a query, going by their codes. It serves one search. */
public final class Shortlist {
    /** A row is ruled out if its estimate is so many standard errors too far. */
    static final float ERRORS = 3;

    /** More than rounding takes from an estimate, as a share of its terms. */
    private static final float SLACK = 1e-5f;

    private final Space space;
    private final SearchKernel kernel;
    private final float[] query;
    private final int wanted;
    private final int manyExcluded;
    private final List<Unit> units;
    private final List<Unit> partitioned;

    /** Those that are yet to be read, nearest first. */
    private final LongHeap partitions;

    private final int tileRows;
    private final short[] codes;
    private final short[] sums;

    private final float[] estimates;
    private final short[] weights;

    /** The lowest upper bounds, negated, so that the top is the threshold. */
    private final LongHeap ceilings;

    /** A lower bound above a place in the addresses. */
    private final LongHeap floors = new LongHeap(256);

    /** The lowest upper bounds of rows that may not be hits, negated. */
    private final LongHeap excluded;

    private long[] addresses = new long[256];
    private int[] depths = new int[256];
    private float threshold = Float.POSITIVE_INFINITY;
    private long met;
    private long nearer;
    private float earlierBar;

    // A row's estimate is base + its squares - factor * its scale * its sum, and off by up to margin * its error.
    private short origin;
    private float base;
    private float factor;
    private float margin;

    /**
     * One group of fragments.
     *
     * @param passing its rows that may be hits; null for all
     */
    record Unit(FragmentGroup group, Codes codes, @Nullable BitSet passing) {}

    /** @param query prepared and rotated */
    Shortlist(
            Space space,
            SearchKernel kernel,
            float[] query,
            int wanted,
            int manyExcluded,
            List<Unit> units,
            LongHeap partitions) {
        this.space = space;
        this.kernel = kernel;
        this.query = query;
        this.wanted = wanted;
        this.manyExcluded = manyExcluded;
        this.units = units;
        this.partitioned =
                units.stream().filter(unit -> unit.codes().isPartitioned()).toList();
        this.partitions = partitions;
        this.excluded = new LongHeap(manyExcluded);
        this.tileRows = space.tileRows();
        this.codes = new short[tileRows * (space.words() + Codes.TERMS) + SearchKernel.LANES];
        this.sums = new short[tileRows + SearchKernel.LANES];
        this.estimates = new float[sums.length];
        this.weights = new short[space.words() * SearchKernel.CODES_A_WORD];
        this.ceilings = new LongHeap(wanted);
        if (space.metric == Metric.DOT) {
            weigh(new float[query.length], 1);
        }
    }

    /**
     * Reads on until it has probed so many partitions in all, and has met so many rows that may be hits. Returns how
     * many of the rows that it has now read seem nearer than the last hit before.
     *
     * @param mostProbes it stops there in any case
     */
    @CanIgnoreReturnValue
    public long probe(int probes, long rows, int mostProbes, Runnable check) {
        earlierBar = threshold;
        nearer = 0;
        while (partitions.size() > 0
                && !partitioned.isEmpty()
                && probed() < mostProbes
                && (probed() < probes || met < rows)) {
            if (probed() % Long.SIZE == Long.SIZE - 1) {
                check.run();
            }
            read(partitioned, (int) partitions.pop());
        }
        return nearer;
    }

    public int probed() {
        return space.centroids.count() - partitions.size();
    }

    /** Whether the stated number of rows that may not be hits seem nearer than the last hit. */
    public boolean hasManyExcluded() {
        return excluded.size() == manyExcluded && -boundIn(excluded.top()) < threshold;
    }

    /** After the probing, adds the rows that lie in no partition. */
    public void complete() {
        for (Unit unit : units) {
            if (!unit.codes().isPartitioned()) {
                read(List.of(unit), 0);
            }
            addOutliers(unit);
        }
    }

    /** Whether a further row may be no further than a distance, as a search reports it. */
    public boolean hasWithin(float distance) {
        return floors.size() > 0 && !(space.metric.reported(boundIn(floors.top())) > distance);
    }

    /** How many partitions it took to find the row that {@link #next} will give. */
    public int nextDepth() {
        return depths[(int) floors.top()];
    }

    /** The address of the row that may be the nearest of those left. */
    public long next() {
        return addresses[(int) floors.pop()];
    }

    /** How many rows that may be hits it has seen. */
    public long met() {
        return met;
    }

    private void addOutliers(Unit unit) {
        unit.codes().outliers.forEach(row -> {
            if (unit.passing() == null || unit.passing().get(row)) {
                keep(unit, row, Float.NEGATIVE_INFINITY);
            }
        });
    }

    /** The units must share their centre, unless the metric is the dot product. */
    private void read(List<Unit> some, int partition) {
        for (int i = 0; i < some.size(); i++) {
            sums[i % sums.length] = (short) some.get(i).codes().touch(partition);
        }
        if (space.metric != Metric.DOT) {
            base = weigh(some.get(0).codes().centre(partition), 2);
        }
        for (Unit unit : some) {
            if (space.metric == Metric.DOT) {
                base = -kernel.product(query, unit.codes().centre(partition), 0);
            }
            int[] starts = unit.codes().starts;
            for (int from = starts[partition], to = starts[partition + 1]; from < to; from += tileRows) {
                int rows = Math.min(tileRows, to - from);
                unit.codes().copyTile(from, rows, codes);
                kernel.products(codes, rows, weights, origin, sums);
                met += unit.passing() == null ? rows : passing(unit.codes(), unit.passing(), from, rows);
                judge(unit, from, rows);
            }
        }
    }

    static long key(float bound, int place) {
        return (long) NumericUtils.floatToSortableInt(bound) << Integer.SIZE | place;
    }

    private static float boundIn(long key) {
        return NumericUtils.sortableIntToFloat((int) (key >> Integer.SIZE));
    }

    /** Rounds the query's difference from a centre to weights, and returns its squared length. */
    @CanIgnoreReturnValue
    private float weigh(float[] centre, int times) {
        float squares = kernel.squaredDistance(query, centre, 0);
        float length = (float) Math.sqrt(squares);
        float perStep = length == 0 ? 0 : space.queryLength() / length;
        int total = 0;
        int before = 0;
        for (int d = 0; d < weights.length; d++) {
            int weight = d < query.length ? (int) ((query[d] - centre[d]) * perStep + 16_384.5f) - 16_384 : 0;
            weights[d] = (short) (d % SearchKernel.CODES_A_WORD == 0 ? weight : weight - 16 * before);
            before = weight;
            total += weight;
        }
        origin = (short) (-15 * total / 2);
        factor = times * length / space.queryLength();
        margin = times * ERRORS * length;
        return squares;
    }

    private static int passing(Codes unit, BitSet passing, int from, int rows) {
        int count = 0;
        for (int row = from; row < from + rows; row++) {
            count += passing.get(unit.place(row)) ? 1 : 0;
        }
        return count;
    }

    private void judge(Unit unit, int from, int rows) {
        int terms = space.words() * rows;
        kernel.estimate(codes, terms, rows, sums, factor, margin, estimates);
        for (int i = nextWithinBar(0, rows); i < rows; i = nextWithinBar(i + 1, rows)) {
            float slack = SLACK * (Math.abs(base) + Codes.squares(codes, terms + i, rows));
            float floor = base + estimates[i] - slack;
            admit(
                    unit,
                    unit.codes().place(from + i),
                    floor,
                    floor + 2 * (margin * Codes.error(codes, terms + i, rows) + slack));
        }
    }

    /** The first row from one on that is not ruled out. The threshold has its own slack. */
    private int nextWithinBar(int from, int rows) {
        float limit = threshold - base + 2 * SLACK * Math.abs(base);
        int row = from;
        while (row < rows && estimates[row] > limit) {
            row++;
        }
        return row;
    }

    private void admit(Unit unit, int row, float floor, float ceiling) {
        if (unit.passing() == null || unit.passing().get(row)) {
            keep(unit, row, floor);
            nearer += ceiling < earlierBar ? 1 : 0;
            ceilings.insertWithOverflow(key(-ceiling, 0));
            if (ceilings.size() == wanted) {
                threshold = -boundIn(ceilings.top());
            }
        } else {
            excluded.insertWithOverflow(key(-ceiling, 0));
        }
    }

    private void keep(Unit unit, int row, float floor) {
        int place = floors.size();
        addresses = ArrayUtil.grow(addresses, place + 1);
        addresses[place] = unit.group().address(row);
        depths = ArrayUtil.grow(depths, place + 1);
        depths[place] = unit.codes().isPartitioned() && floor > Float.NEGATIVE_INFINITY ? probed() : 0;
        floors.push(key(floor, place));
    }
}
