package io.squire.be.plan;

import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import io.squire.be.exec.Profile;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Addresses;
import io.squire.be.lance.Batches;
import io.squire.be.lance.Snapshot;
import io.squire.be.train.Share;
import java.io.IOException;
import java.util.Map;

/** Reads the columns of given rows, from memory if all of them are resident, and otherwise by their addresses. */
record RowFetcher(Snapshot snapshot, ScanSpec spec, Share share, QueryContext context) {
    /** @param ranks the columns that a search adds, in the order of the addresses */
    Cells cells(long[] addresses, Map<String, float[]> ranks, Closer resources) throws IOException {
        context.profile().ifPresent(profile -> profile.noteFound(addresses.length));
        ResidentHits resident = ResidentHits.of(
                        snapshot, addresses, ranks, spec.columns().fields(), context.resident(), share)
                .map(resources::register)
                .orElse(null);
        if (resident == null) {
            return rows(addresses, ranks, resources);
        }
        context.profile().ifPresent(Profile::noteResidentColumns);
        resident.addRowColumns(snapshot, spec.rowColumns());
        return resident;
    }

    /** The same as whole batches, in which at least the outputs are. */
    Rows batches(long[] addresses, Map<String, float[]> ranks, Closer resources) throws IOException {
        Cells cells = cells(addresses, ranks, resources);
        return cells instanceof Rows rows
                ? rows
                : resources.register(new CopiedRows(cells, spec.outputs(), Map.of(), snapshot.allocator()));
    }

    Rows rows(long[] addresses, Map<String, float[]> ranks, Closer resources) throws IOException {
        context.profile().ifPresent(profile -> profile.noteFound(addresses.length));
        return rows(Addresses.of(addresses), ranks, resources);
    }

    Rows rows(Addresses addresses, Map<String, float[]> ranks, Closer resources) throws IOException {
        Columns columns = spec.columns();
        return spec.withRowColumns(
                snapshot,
                Batches.ranked(
                        snapshot, addresses, ranks, columns.fields(), columns.needsAddresses(), AccessPath.PAGE_BYTES),
                resources);
    }
}
