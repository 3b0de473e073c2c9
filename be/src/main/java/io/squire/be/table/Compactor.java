package io.squire.be.table;

import com.google.common.primitives.Longs;
import io.squire.be.build.Progress;
import io.squire.be.dataset.Draft;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Compactability;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.FragmentPb;
import io.squire.be.storage.Storage;
import io.squire.thrift.TRewrite;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.compaction.CompactionOptions;

/** Writes the live rows of some fragments into one data file, proves it, and commits nothing. */
public final class Compactor {
    private static final long BATCH_BYTES = 4 << 20;
    private static final int MAX_BATCH_ROWS = 8192;
    private static final double WRITTEN = 0.6;
    private static final double NANOS_PER_BYTE = 5;

    private final BufferAllocator allocator;
    private final ObjIntConsumer<Dataset> merge;

    /** @param merge turns all fragments of a scratch dataset into one, so many rows at a time */
    public Compactor(BufferAllocator allocator, ObjIntConsumer<Dataset> merge) {
        this.allocator = allocator;
        this.merge = merge;
    }

    public static void mergeWithLance(Dataset scratch, int batchRows) {
        scratch.compact(CompactionOptions.builder()
                .withTargetRowsPerFragment(Integer.MAX_VALUE)
                .withMaxBytesPerFile(Long.MAX_VALUE)
                .withMaterializeDeletions(true)
                // Below zero, so that a lone fragment without deletions is rewritten too.
                .withMaterializeDeletionsThreshold(-1)
                .withBatchSize(batchRows)
                .withNumThreads(1)
                .build());
    }

    /** The table is the version whose fragments the order names. */
    public TRewrite rewrite(Storage dataset, Manifest table, TRewrite order, Progress progress) throws IOException {
        Compactability.obstacle(table).ifPresent(reason -> {
            throw BackendException.invalid("The table is left alone, because " + reason);
        });
        Set<Integer> ids = Set.copyOf(order.getFragment_ids());
        List<FragmentEntry> old = table.fragments().stream()
                .filter(fragment -> ids.contains(fragment.id()))
                .toList();
        long rows = old.stream()
                .mapToLong(fragment -> fragment.rows().orElseThrow())
                .sum();
        long widest = old.stream()
                .mapToLong(fragment -> fragment.bytes() / fragment.physicalRows())
                .max()
                .orElse(0);
        int batchRows = (int) Longs.constrainToRange(BATCH_BYTES / (widest + 1), 1, MAX_BATCH_ROWS);
        // Inside the dataset the new file needs no copy, and under this name it is discarded with a killed job.
        String own = IndexEntry.directory(order.getUuid());
        try {
            Draft before = Draft.of(dataset.child(own + "/before"), dataset, table, old);
            progress.whileComputing(
                    "rewriting", 0, old.stream().mapToLong(FragmentEntry::bytes).sum() * NANOS_PER_BYTE / WRITTEN);
            try (Snapshot scratch = before.open(allocator)) {
                requireReadable(scratch, "");
                merge(scratch, batchRows);
            }
            FragmentEntry made = adopt(dataset, own + "/before", order);
            try (Snapshot original = before.open(allocator);
                    Snapshot copy = Draft.of(dataset.child(own + "/after"), dataset, table, List.of(made))
                            .open(allocator)) {
                requireReadable(copy, "in the new file ");
                Proof.require(
                        original,
                        copy,
                        batchRows,
                        compared -> progress.at("proving", WRITTEN + (Progress.BUILT - WRITTEN) * compared / rows));
            }
            return order.deepCopy().setFragment(made.message().toByteArray());
        } finally {
            dataset.delete(own);
        }
    }

    private static void requireReadable(Snapshot fragments, String where) throws IOException {
        fragments.nested().obstacles().values().stream().findFirst().ifPresent(obstacle -> {
            throw new NotRewritableException(where + obstacle);
        });
    }

    private void merge(Snapshot scratch, int batchRows) {
        try {
            merge.accept(scratch.dataset(), batchRows);
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            // Lance refuses the values. A failure of storage, which may pass, comes as an IOException.
            throw new NotRewritableException("Lance 7 fails on them: " + Failures.explain(e));
        }
    }

    /** Gives the scratch dataset's one file its place in the table. */
    private static FragmentEntry adopt(Storage dataset, String scratch, TRewrite order) throws IOException {
        List<FragmentEntry> fragments =
                new Versions(dataset.child(scratch)).latest().fragments();
        FragmentPb.Builder made = fragments.get(0).message().toBuilder();
        if (fragments.size() > 1
                || made.getFilesCount() != 1
                || made.getFiles(0).hasBase()
                || made.hasDeletions()
                || made.hasRowIdsFile()) {
            throw new NotRewritableException("Lance 7 did not write them into one file");
        }
        String name = FragmentEntry.fileName(order.getUuid());
        dataset.link(scratch + "/data/" + made.getFiles(0).getPath(), FragmentEntry.path(order.getUuid()));
        made.setId(order.getNew_fragment_id()).getFilesBuilder(0).setPath(name);
        return new FragmentEntry(made.build());
    }
}
