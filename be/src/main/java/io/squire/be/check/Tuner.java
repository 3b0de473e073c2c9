package io.squire.be.check;

import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.thrift.TSearchSettings;
import java.util.EnumMap;
import java.util.Map;

/**
 * Finds cheap search settings that reach a recall. It doubles whichever setting buys the most recall for its cost, and
 * then takes back what was not needed. Costs come from a model, since timings would make the result differ between runs.
 */
public final class Tuner {
    public static final int QUERIES = 500;

    /** Enough to tell a setting that is far from the target. */
    private static final int FEW_QUERIES = 100;

    private static final int MAX_REFINE = 64;
    private static final int MIN_EF = 16;
    private static final int MAX_EF = 2048;

    // In the time that it takes to compare one stored vector.
    private static final double PARTITION_COST = 1500;
    private static final double FETCH_COST = 300;
    private static final double GRAPH_STEP_COST = 40;

    private final RecallMeter meter;
    private final double target;
    private final double partitionRows;
    private final boolean graph;
    private final Map<Knob, Integer> most = new EnumMap<>(Knob.class);

    /** If the recall is below the target, the settings are the widest that were tried. */
    public record Tuned(TSearchSettings settings, double recall) {}

    private enum Knob {
        PROBES,
        REFINE,
        EF
    }

    private record Point(int probes, int refine, int ef) {
        int get(Knob knob) {
            return switch (knob) {
                case PROBES -> probes;
                case REFINE -> refine;
                case EF -> ef;
            };
        }

        Point with(Knob knob, int value) {
            return new Point(
                    knob == Knob.PROBES ? value : probes,
                    knob == Knob.REFINE ? value : refine,
                    knob == Knob.EF ? value : ef);
        }
    }

    /** @param spec with all defaults filled in */
    public Tuner(RecallMeter meter, IndexSpec spec, long rows, double target) {
        this.meter = meter;
        this.target = target;
        int partitions = spec.get(IndexProperty.NUM_PARTITIONS);
        this.partitionRows = (double) rows / partitions;
        this.graph = spec.find(IndexProperty.HNSW_M).isPresent();
        most.put(Knob.PROBES, partitions);
        most.put(Knob.REFINE, spec.kind() == IndexKind.IVF_FLAT ? 1 : MAX_REFINE);
        most.put(Knob.EF, graph ? MAX_EF : MIN_EF);
    }

    public Tuned tune() {
        Point least = new Point(1, 1, MIN_EF);
        Point point = least;
        while (!reaches(point)) {
            Point wider = widen(point);
            if (wider.equals(point)) {
                return result(point);
            }
            point = wider;
        }
        for (Knob knob : Knob.values()) {
            point = narrow(point, knob, least.get(knob));
        }
        return result(point);
    }

    private Point widen(Point from) {
        int queries = isFar(from) ? FEW_QUERIES : QUERIES;
        double recall = meter.measure(settings(from), queries).recall();
        Point best = from;
        Point all = from;
        double bestYield = 0;
        for (Knob knob : Knob.values()) {
            int doubled = Math.min(2 * from.get(knob), most.getOrDefault(knob, 1));
            Point step = from.with(knob, doubled);
            all = all.with(knob, doubled);
            double gain = meter.measure(settings(step), queries).recall() - recall;
            double worth = gain / Math.max(1, cost(step) - cost(from));
            if (worth > bestYield) {
                bestYield = worth;
                best = step;
            }
        }
        return bestYield > 0 ? best : all;
    }

    /** Bisects until the setting is within an eighth of the least that reaches the target. */
    private Point narrow(Point from, Knob knob, int least) {
        Point point = from;
        int tooLow = least - 1;
        while (point.get(knob) - tooLow > Math.max(1, point.get(knob) / 8)) {
            Point middle = point.with(knob, (tooLow + point.get(knob)) / 2);
            if (reaches(middle)) {
                point = middle;
            } else {
                tooLow = middle.get(knob);
            }
        }
        return point;
    }

    /** With a margin, so that queries outside the sample reach it too. */
    private boolean reaches(Point point) {
        if (isFar(point)) {
            return false;
        }
        RecallMeter.Estimate estimate = meter.measure(settings(point), QUERIES);
        return estimate.recall() - estimate.error() >= target;
    }

    private boolean isFar(Point point) {
        RecallMeter.Estimate estimate = meter.measure(settings(point), FEW_QUERIES);
        return estimate.recall() + 2 * estimate.error() < target;
    }

    private double cost(Point point) {
        double within = graph ? GRAPH_STEP_COST * Math.max(point.ef(), Neighbours.K * point.refine()) : partitionRows;
        return point.probes() * (PARTITION_COST + within)
                + (point.refine() > 1 ? FETCH_COST * Neighbours.K * point.refine() : 0);
    }

    private Tuned result(Point point) {
        return new Tuned(
                settings(point), meter.measure(settings(point), QUERIES).recall());
    }

    private TSearchSettings settings(Point point) {
        TSearchSettings settings = new TSearchSettings().setNprobes(point.probes());
        if (point.refine() > 1) {
            settings.setRefine_factor(point.refine());
        }
        return graph ? settings.setEf(point.ef()) : settings;
    }
}
