package io.squire.be.build;

import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.storage.Storage;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexSpec;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.Transaction;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.operation.Delete;

/**
 * One segment to build.
 *
 * @param storage of the snapshot, which may be a draft
 * @param home of the real dataset, where the files belong in the end
 * @param spec with all defaults filled in
 * @param fragmentIds what the segment covers, which may be a part of the table
 * @param rows in those fragments
 */
record BuildOrder(
        Storage storage,
        Storage home,
        Snapshot snapshot,
        FieldPath column,
        IndexSpec spec,
        List<Integer> fragmentIds,
        long rows,
        String uuid,
        ReplacedSegments replaced,
        Progress progress) {
    /** Builds in place. Listing the fragments is what keeps Lance from committing. */
    Index writeFiles(IndexType type, IndexParams parameters, List<Integer> fragmentIds) {
        return snapshot.dataset()
                .createIndex(options(column.dotted(), type, parameters)
                        .withFragmentIds(fragmentIds)
                        .build());
    }

    /**
     * For what Lance builds rightly only when it may commit: builds in a shallow clone, and copies the files over.
     */
    Index writeFilesThroughClone(IndexType type, IndexParams parameters) throws IOException {
        String directory = IndexEntry.directory(uuid);
        // Under the segment's own directory, it is discarded with a killed build.
        Storage scratch = storage.workspace(directory + "/clone");
        try (Dataset clone = snapshot.dataset()
                .shallowClone(
                        scratch.lanceUri(),
                        Ref.ofMain(snapshot.manifest().stamp().getVersion()),
                        storage.options())) {
            Index index = buildIn(clone, type, parameters);
            storage.copyFrom(scratch, directory);
            return index;
        } finally {
            scratch.delete("");
        }
    }

    /** A committing build covers its whole dataset, so the clone first loses the other fragments. */
    private Index buildIn(Dataset clone, IndexType type, IndexParams parameters) {
        Set<Integer> covered = Set.copyOf(fragmentIds);
        List<Long> others = snapshot.manifest().fragments().stream()
                .map(FragmentEntry::id)
                .filter(id -> !covered.contains(id))
                .map(Integer::longValue)
                .toList();
        // The first commit after an early Lance's would look for the new index among the committed ones.
        if (others.isEmpty() && !snapshot.manifest().isFromEarlyLance()) {
            return clone.createIndex(options(column.dotted(), type, parameters).build());
        }
        try (Transaction deletion = new Transaction.Builder()
                        .readVersion(clone.version())
                        .operation(Delete.builder()
                                .deletedFragmentIds(others)
                                .predicate("true")
                                .build())
                        .build();
                Dataset part =
                        new CommitBuilder(clone).writeParams(storage.options()).execute(deletion)) {
            return part.createIndex(options(column.dotted(), type, parameters).build());
        }
    }

    /** The index gets its real name at the commit. */
    IndexOptions.Builder options(String indexed, IndexType type, IndexParams parameters) {
        return IndexOptions.builder(List.of(indexed), type, parameters)
                .withIndexName(uuid)
                .withIndexUUID(uuid);
    }
}
