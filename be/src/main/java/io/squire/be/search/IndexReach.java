package io.squire.be.search;

import com.google.common.primitives.Longs;
import io.squire.be.dataset.Metrics;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.text.TextQuery;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** What one index proposes by itself, before any hit is checked. It is for telling whether the index is sound. */
public final class IndexReach {
    private static final int MAX_ROWS = 200_000;

    private final Snapshot snapshot;
    private final Trust index;
    private final FieldPath column;

    /** @param whole false if the index had more */
    public record Found(List<Long> addresses, boolean whole) {}

    /** The index cannot be read. */
    public static final class Unreadable extends IOException {
        private static final long serialVersionUID = 1;

        Unreadable(Proposer.Failure failure) {
            super(failure.getCause());
        }
    }

    public IndexReach(Snapshot snapshot, Trust index, FieldPath column) {
        this.snapshot = snapshot;
        this.index = index;
        this.column = column;
    }

    public Found holding(TextQuery query, String text, TextSettings settings) throws IOException {
        return ask(Search.SCORE, TextLookup.of(query, text, settings, column, MAX_ROWS), MAX_ROWS);
    }

    public Found near(float[] vector, int rows, int probes) throws IOException {
        Query query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(vector)
                .setK(rows)
                .setNprobes(probes)
                .setEf(2 * rows)
                .setDistanceType(Metrics.named(((SegmentFormat.Vector) index.format()).metric()))
                .setUseIndex(true)
                .build();
        return ask(Search.DISTANCE, new ScanOptions.Builder().nearest(query), rows);
    }

    /** A whole search, as a user gets it when this index is chosen. */
    public Hits search(TVectorSearch asked) throws IOException {
        Allowance allowance = new Allowance(Long.MAX_VALUE, () -> {});
        IndexChoice choice = new IndexChoice(asked.getMetric(), Optional.of(index), Optional.empty());
        return new VectorSearch(snapshot, asked, column, choice, allowance)
                .best((int) asked.getTop_k(), new Prefilter(snapshot, Optional.empty(), allowance));
    }

    private Found ask(String rank, ScanOptions.Builder search, int limit) throws IOException {
        try {
            Proposer.Proposal proposal = new Proposer(snapshot, index, rank).ask(search);
            return new Found(Longs.asList(proposal.rows().addresses()), proposal.entries() < limit);
        } catch (Proposer.Failure e) {
            throw new Unreadable(e);
        }
    }
}
