package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Takes candidates from the index's files through Lance. It scans instead if that is quicker, or if the index fails. */
final class LanceIndexSearch implements VectorStrategy {
    private final VectorScan scan;
    private final IndexEligibility index;
    private boolean failed;

    LanceIndexSearch(VectorScan scan, IndexEligibility index) {
        this.scan = scan;
        this.index = index;
    }

    @Override
    public Hits nearest(int wanted, Prefilter filter, boolean drifted) throws IOException {
        SearchParameters parameters = scan.query().parameters(scan.snapshot(), index, drifted);
        TopK best = TopK.lowest(wanted);
        // The rarer the rows that pass a filter, the more candidates it takes to find them through the index.
        double candidates = parameters.candidates(parameters.rows(wanted)) / filter.selectivity();
        if (scan.fetchIfFew(filter, candidates / 2, best)) {
            scan.context().noteSearch(false);
            return best.hits();
        }
        Optional<Hits> covered = probe(wanted, filter, parameters);
        scan.context().noteSearch(covered.isEmpty() || index.covered().isEmpty());
        covered.ifPresent(best::offer);
        scan.fragmentsBeside(id -> covered.isPresent() && index.covered().contains(id), filter, best);
        return best.hits();
    }

    /** Lance knows no shares, so it is asked for more until enough of its rows lie in this one. */
    private Optional<Hits> probe(int wanted, Prefilter filter, SearchParameters parameters) throws IOException {
        try {
            for (int depth = wanted; ; depth = Math.min(Search.MAX_ROWS, 4 * depth)) {
                Optional<Hits> all = new Probing(scan, index, parameters).best(depth, filter);
                Optional<Hits> own = all.map(hits -> hits.where(i -> scan.searchesRow(hits.addresses()[i])));
                if (all.isEmpty()
                        || own.orElseThrow().size() >= wanted
                        || all.get().size() < depth
                        || depth == Search.MAX_ROWS) {
                    return own;
                }
            }
        } catch (CandidateSource.Failure e) {
            failed = true;
            return Optional.empty();
        }
    }

    @Override
    public Optional<IndexEligibility> usedIndex() {
        return Optional.of(index);
    }

    @Override
    public String describe() {
        return scan.query().describe("index=" + index.name()) + ", "
                + scan.query().parameters(scan.snapshot(), index, false).describe(index.hasGraph());
    }

    @Override
    public List<String> warnings() {
        return failed ? List.of(index.failureWarning()) : List.of();
    }
}
