package io.squire.be.check;

import io.squire.be.check.Ranker.Ranks;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Chooses the cheapest search settings that reach a recall. A search loses the neighbours in partitions that it does not
 * probe, and those that the index ranks below the candidates that it refines. One ranking at wide settings tells the
 * second loss for every refine factor, and errs on the safe side for fewer probes. Costs come from a model, since
 * timings would make the result differ between runs.
 */
final class SettingsChoice {
    static final int MAX_WIDTH = 128 * Neighbours.K;

    /** In standard errors, so that queries outside the sample reach the target too. */
    private static final double MARGIN = 1.5;
    /** The most of the allowed loss that is first given to the ranking. */
    private static final double RANKING_SHARE = 0.4;

    /** Codes rank a row's own copies first, while for other queries each rival comes as often as it has copies. */
    private static final int REFINE_AMONG_COPIES = 16;

    // In the time that it takes to compare one stored vector.
    private static final double PARTITION_COST = 1500;
    private static final double FETCH_COST = 300;
    private static final double GRAPH_STEP_COST = 40;

    private final Placement placement;
    private final double target;
    private final double partitionRows;
    private final boolean graph;

    private record Point(int nprobes, int refine, int width, Estimate estimate) {}

    SettingsChoice(Placement placement, double target, long rows, boolean graph) {
        this.placement = placement;
        this.target = target;
        this.partitionRows = (double) rows / placement.centroids().count();
        this.graph = graph;
    }

    /** For an index that ranks by the vectors themselves. */
    Tuner.Tuned exact() {
        int nprobes = leastProbes(target);
        return tuned(new Point(nprobes, 1, Neighbours.K, placement.recall(nprobes)));
    }

    /** Ranks at each of these rising widths until one will do. */
    Tuner.Tuned among(Ranker ranker, List<Integer> widths) throws IOException {
        int nprobes = leastProbes(1 - (1 - target) * (1 - RANKING_SHARE));
        List<Point> tried = new ArrayList<>();
        for (int width : widths) {
            if (cheapest(tried).isEmpty()) {
                tried.addAll(points(ranker, nprobes, width));
            }
        }
        if (cheapest(tried).isEmpty() && nprobes < placement.mostUseful()) {
            tried.addAll(points(ranker, placement.mostUseful(), MAX_WIDTH));
        }
        Comparator<Point> byRecall =
                Comparator.comparingDouble(point -> -point.estimate().recall());
        return tuned(cheapest(tried)
                .or(() -> tried.stream().min(byRecall.thenComparingDouble(this::cost)))
                .orElseThrow());
    }

    private int leastProbes(double recall) {
        int most = placement.mostUseful();
        return IntStream.range(placement.leastProbes(), most)
                .filter(nprobes -> reaches(placement.recall(nprobes), recall))
                .findFirst()
                .orElse(most);
    }

    /** For each refine factor, the fewest probes that reach the target, or else all that were ranked with. */
    private List<Point> points(Ranker ranker, int most, int width) throws IOException {
        List<Ranks> ranks = ranker.rank(most, width);
        List<Estimate> met =
                IntStream.rangeClosed(1, most).mapToObj(placement::recall).toList();
        List<Point> points = new ArrayList<>();
        for (int refine = placement.tellsLittle() ? REFINE_AMONG_COPIES : 1; refine * Neighbours.K <= width; refine++) {
            int candidates = refine * Neighbours.K;
            Estimate loss = Estimate.of(ranks.stream().mapToDouble(query -> loss(query, most, candidates)));
            int nprobes = IntStream.range(placement.leastProbes(), most)
                    .filter(fewer -> reaches(met.get(fewer - 1).less(loss), target))
                    .findFirst()
                    .orElse(most);
            points.add(new Point(nprobes, refine, width, met.get(nprobes - 1).less(loss)));
        }
        return points;
    }

    private double loss(Ranks ranks, int nprobes, int candidates) {
        int lost = placement.met(ranks.query(), nprobes);
        for (int ahead : ranks.ahead()) {
            lost -= ahead < candidates ? 1 : 0;
        }
        return (double) lost / placement.probes().get(ranks.query()).nearest().size();
    }

    private Optional<Point> cheapest(List<Point> points) {
        return points.stream()
                .filter(point -> reaches(point.estimate(), target))
                .min(Comparator.comparingDouble(this::cost));
    }

    private static boolean reaches(Estimate estimate, double recall) {
        return estimate.recall() - MARGIN * estimate.error() >= recall;
    }

    private double cost(Point point) {
        return point.nprobes() * (PARTITION_COST + (graph ? GRAPH_STEP_COST * point.width() : partitionRows))
                + FETCH_COST * Neighbours.K * point.refine();
    }

    private Tuner.Tuned tuned(Point point) {
        TSearchSettings settings = new TSearchSettings().setNprobes(point.nprobes());
        if (point.refine() > 1) {
            settings.setRefine_factor(point.refine());
        }
        return new Tuner.Tuned(
                graph ? settings.setEf(point.width()) : settings,
                point.estimate().recall());
    }
}
