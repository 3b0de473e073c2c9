package io.squire.be.search;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Floats;
import io.squire.be.exec.Hits;
import io.squire.be.lance.Batches;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.RowAddress;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.UInt8Vector;

/** Asks an index for its best entries, and finds the rows that they may stand for. It names no row twice. */
final class CandidateSource {

    private final Snapshot snapshot;
    private final IndexEligibility index;

    private final Set<Long> seen = new HashSet<>();

    /**
     * One answer of the index.
     *
     * @param rows best first, with the index's own ranks; some may be deleted or changed
     * @param entries how many it gave, also those of earlier answers and of rows that it does not cover
     * @param lastRank of the worst of those
     */
    record Proposal(Hits rows, int entries, float lastRank) {}

    /** The index cannot be read, though the table may be. */
    static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure(Throwable cause) {
            super(cause);
        }
    }

    CandidateSource(Snapshot snapshot, IndexEligibility index) {
        this.snapshot = snapshot;
        this.index = index;
    }

    /** The search returns one column, which is its rank. */
    Proposal ask(LanceScan search) throws IOException, Failure {
        Hits entries = entries(search);
        Hits fresh = entries.where(i -> seen.add(entries.addresses()[i]));
        return new Proposal(
                snapshot.layout().hasStableRowIds()
                        ? located(fresh)
                        : fresh.where(i -> isCovered(fresh.addresses()[i])),
                entries.size(),
                entries.size() == 0 ? Float.NaN : entries.ranks()[entries.size() - 1]);
    }

    /** By the ids that the index holds. */
    private Hits entries(LanceScan search) throws Failure {
        LongStream.Builder ids = LongStream.builder();
        DoubleStream.Builder ranks = DoubleStream.builder();
        try (Batches batches = search.withRowIds(true).open(snapshot.only(index))) {
            while (batches.next()) {
                UInt8Vector batchIds = batches.rowIds();
                Float4Vector batchRanks = (Float4Vector) batches.column(0);
                for (int row = 0; row < batchIds.getValueCount(); row++) {
                    ids.add(batchIds.get(row));
                    ranks.add(batchRanks.isNull(row) ? Float.NaN : batchRanks.get(row));
                }
            }
        } catch (IOException | RuntimeException e) {
            snapshot.indexFailed(e);
            throw new Failure(e);
        }
        return new Hits(
                ids.build().toArray(),
                Floats.toArray(Doubles.asList(ranks.build().toArray())));
    }

    private boolean isCovered(long address) {
        int id = RowAddress.fragment(address);
        if (!index.covered().contains(id)) {
            return false;
        }
        long rows = snapshot.layout().fragment(id).orElseThrow().physicalRows();
        return rows == 0 || Integer.toUnsignedLong((int) address) < rows;
    }

    /** An updated row keeps its id, so one id can lead to several rows, of which at most one is live. */
    private Hits located(Hits entries) throws IOException {
        long[] sorted = LongStream.of(entries.addresses()).sorted().toArray();
        ListMultimap<Long, Long> places = ArrayListMultimap.create();
        for (int id : index.covered()) {
            snapshot.rowIds(id)
                    .locate(sorted, (position, offset) -> places.put(sorted[position], RowAddress.of(id, offset)));
        }
        Hits rows = new Hits(new long[places.size()], new float[places.size()]);
        int next = 0;
        for (int i = 0; i < entries.size(); i++) {
            for (long address : places.get(entries.addresses()[i])) {
                rows.addresses()[next] = address;
                rows.ranks()[next++] = entries.ranks()[i];
            }
        }
        return rows;
    }
}
