package io.squire.be.search;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.IndexTerms;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.TextLookup;
import io.squire.be.resident.Lease;
import io.squire.be.text.Analyzer;
import io.squire.be.text.TextQuery;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexName;
import io.squire.common.plan.PackedFloats;
import io.squire.thrift.TSearchSettings;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** What one index proposes by itself, before any hit is checked. It is for telling whether the index is sound. */
public final class IndexReach {
    private static final int MAX_ROWS = 200_000;

    private final Snapshot snapshot;
    private final IndexEligibility index;
    private final FieldPath column;
    private final QueryContext context = QueryContext.unlimited(Lease.none());

    /**
     * The rows that an index gave.
     *
     * @param whole false if the index had more
     */
    public record Found(List<Long> addresses, boolean whole) {}

    /** The index cannot be read. */
    public static final class Unreadable extends IOException {
        private static final long serialVersionUID = 1;

        Unreadable(CandidateSource.Failure failure) {
            super(failure.getCause());
        }
    }

    public IndexReach(Snapshot snapshot, IndexEligibility index, FieldPath column) {
        this.snapshot = snapshot;
        this.index = index;
        this.column = column;
    }

    public Found holding(TextQuery query, String text, Analyzer analyzer) throws IOException {
        return ask(
                TextLookup.of(query, text, analyzer, column, new IndexTerms(snapshot, index), false)
                        .orElseThrow()
                        .rows(MAX_ROWS),
                MAX_ROWS);
    }

    /** The exact distances of the rows that it proposes. */
    public List<Float> near(float[] vector, int rows, int probes) throws IOException {
        VectorScan scan = scan(vector, new TVectorSearch());
        Found found = ask(scan.query().candidates(rows, probes, 2 * rows), rows);
        List<Float> distances = new ArrayList<>();
        scan.rows(Longs.toArray(found.addresses()), (address, distance) -> distances.add(distance));
        return distances;
    }

    /** The distances from a whole search, as a user gets it who states no options. */
    public List<Float> search(float[] vector, int rows, Optional<TSearchSettings> tuned) throws IOException {
        TVectorSearch asked = new TVectorSearch();
        tuned.ifPresent(settings -> asked.putToTuned(IndexName.normalise(index.name()), settings));
        VectorScan scan = scan(vector, asked);
        return Floats.asList(new VectorSearch(scan, new LanceIndexSearch(scan, index), true, Optional.empty())
                .best(rows, Prefilter.none(snapshot, context))
                .ranks());
    }

    public String metric() {
        return index.vectorFormat().metric();
    }

    private VectorScan scan(float[] vector, TVectorSearch asked) {
        return new VectorScan(
                snapshot,
                VectorQuery.of(asked.setQuery_floats(PackedFloats.pack(vector)), column, metric(), Share.WHOLE),
                context,
                new RoaringBitmap());
    }

    private Found ask(LanceScan search, int limit) throws IOException {
        try {
            CandidateSource.Proposal proposal = new CandidateSource(snapshot, index).ask(search);
            return new Found(Longs.asList(proposal.rows().addresses()), proposal.entries() < limit);
        } catch (CandidateSource.Failure e) {
            throw new Unreadable(e);
        }
    }
}
