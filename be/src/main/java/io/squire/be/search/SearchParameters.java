package io.squire.be.search;

import com.fasterxml.jackson.databind.JsonNode;
import io.squire.be.segment.SegmentFormat;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.common.index.SearchSettings;
import io.squire.common.index.VectorSizing;
import io.squire.thrift.TSearchSettings;
import io.squire.thrift.TVectorSearch;
import java.util.Optional;

/**
 * How hard a vector index is searched for ten rows.
 *
 * @param mostProbes the limit for a search that goes on to further partitions
 * @param refine candidates for each row wanted
 * @param beam HNSW's, where it has one
 * @param origin for EXPLAIN
 * @param statedProbes and statedRefine: the user's numbers hold for any top_k and filter
 * @param mayDrift whether the settings were measured on other rows than the index has now
 */
record SearchParameters(
        int probes,
        int mostProbes,
        int refine,
        int beam,
        String origin,
        boolean statedProbes,
        boolean statedRefine,
        boolean mayDrift,
        double targetRecall) {
    static final int USUAL_ROWS = 10;
    private static final double USUAL_RECALL = 0.95;
    private static final int USUAL_BEAM = 128;
    private static final int MOST_REFINE = 80;

    /** With fewer candidates, the later half holds true neighbours as a matter of course. */
    private static final int LEAST_REFINE_TO_JUDGE = 4;

    private static final String BY_RULE = "by rule";

    /** Beyond this, a code tells little more than the partition does. */
    private static final int MOST_DIMENSIONS_A_BIT = 4;

    /** So many rows are scanned in the time that it takes to fetch one. */
    private static final int FETCH_COST = 20;

    /**
     * @param rows those that the index covers
     * @param drifted whether the query lies among rows that are unlike the training
     */
    static SearchParameters of(
            TVectorSearch asked, String name, SegmentFormat.Vector index, int dimension, long rows, boolean drifted) {
        Optional<TSearchSettings> tuned = Optional.ofNullable(asked.getTuned())
                .map(all -> all.get(IndexName.normalise(name)))
                .filter(settings -> !settings.isSetIndex_type()
                        || IndexKind.named(settings.getIndex_type()).equals(Optional.of(index.kind())))
                // Another program's optimize splits and joins a few partitions, and it is the same index still.
                .filter(settings -> !settings.isSetPartitions()
                        || Math.abs(settings.getPartitions() - index.partitions()) <= settings.getPartitions() / 8);
        Optional<Long> trained =
                tuned.filter(TSearchSettings::isSetTrained_rows).map(TSearchSettings::getTrained_rows);
        boolean ruled = tuned.isEmpty()
                || drifted
                || trained.filter(then -> VectorSizing.outgrows(rows, then)).isPresent();
        TSearchSettings least = tuned.orElseGet(TSearchSettings::new);
        int probes = Math.max(
                least.getNprobes(),
                ruled
                        ? VectorSizing.probesByRule(
                                index.partitions(), index.metric().equals("dot"))
                        : 1);
        int refine = Math.max(
                least.getRefine_factor(),
                ruled ? refineByRule(index, dimension, (double) rows * probes / index.partitions()) : 1);
        int beam = Math.max(least.getEf(), ruled || !least.isSetEf() ? USUAL_BEAM : 0);
        int mostProbes = asked.isSetMax_nprobes() ? asked.getMax_nprobes() : Integer.MAX_VALUE;
        return new SearchParameters(
                Math.min(mostProbes, asked.isSetNprobes() ? asked.getNprobes() : probes),
                mostProbes,
                asked.isSetRefine_factor() ? asked.getRefine_factor() : asked.isSetNprobes() ? 1 : refine,
                asked.isSetEf() ? asked.getEf() : beam,
                asked.isSetNprobes() ? "stated" : ruled ? BY_RULE : "tuned",
                asked.isSetNprobes(),
                asked.isSetRefine_factor() || asked.isSetNprobes(),
                !ruled
                        && !asked.isSetNprobes()
                        && trained.filter(then -> then != rows).isPresent(),
                least.isSetTarget_recall() ? least.getTarget_recall() : USUAL_RECALL);
    }

    /** With the probes that real searches were found to need, unless the user has stated some. */
    SearchParameters withAtLeast(int measured) {
        return statedProbes || measured <= probes
                ? this
                : new SearchParameters(
                        Math.min(mostProbes, measured),
                        mostProbes,
                        refine,
                        beam,
                        "raised for real searches",
                        false,
                        statedRefine,
                        mayDrift,
                        targetRecall);
    }

    boolean limitsProbes() {
        return mostProbes < Integer.MAX_VALUE;
    }

    /** For EXPLAIN, after the other settings. */
    String describeLimit() {
        return limitsProbes() ? ", max_nprobes=" + mostProbes : "";
    }

    boolean isByRule() {
        return origin.equals(BY_RULE);
    }

    /** How many rows the settings are to be right for. */
    int rows(int wanted) {
        return statedRefine ? wanted : Math.max(wanted, USUAL_ROWS);
    }

    /** A long result needs fewer candidates for each row than a short one. */
    long candidates(int rows) {
        double factor = statedRefine ? refine : refine * Math.pow((double) USUAL_ROWS / rows, 0.2);
        return Math.max(rows, Math.round(rows * factor));
    }

    /** The neighbours that a filter leaves, like those of a long result, lie in more partitions. */
    int probes(double nearestRows) {
        return statedProbes
                ? probes
                : (int) Math.min(mostProbes, Math.ceil(probes * Math.pow(Math.max(1, nearestRows / USUAL_ROWS), 0.35)));
    }

    /** Whether the codes rank so badly that the candidates would take longer than all rows. */
    boolean losesToScan(long rows) {
        return isByRule() && !statedRefine && refine > MOST_REFINE && candidates(USUAL_ROWS) * FETCH_COST > rows;
    }

    /** Whether the search may take more candidates when the codes turn out to rank badly. */
    boolean adapts() {
        return !statedRefine && refine >= LEAST_REFINE_TO_JUDGE;
    }

    String describe(boolean graph) {
        return origin + ": " + new SearchSettings(probes, refine > 1 ? refine : 0, graph ? beam : 0) + describeLimit();
    }

    /** The fewer bits a code has for each dimension, the further down it puts a true neighbour. */
    private static int refineByRule(SegmentFormat.Vector index, int dimension, double probedRows) {
        JsonNode codes = index.quantiser();
        return switch (index.kind()) {
            case IVF_FLAT -> 1;
            case IVF_SQ, IVF_HNSW_SQ -> LEAST_REFINE_TO_JUDGE;
            case IVF_PQ, IVF_HNSW_PQ -> {
                int bits = Math.max(
                        1,
                        codes.path("num_sub_vectors").asInt()
                                * codes.path("nbits").asInt());
                yield dimension > MOST_DIMENSIONS_A_BIT * bits
                        ? (int) Math.max(MOST_REFINE + 1, probedRows / 4 / USUAL_ROWS)
                        : Math.max(LEAST_REFINE_TO_JUDGE, 20 * dimension / bits);
            }
            default -> 20;
        };
    }
}
