package io.squire.be.build;

import io.squire.be.dataset.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;

/**
 * One segment to build.
 *
 * @param spec with all defaults filled in
 */
record BuildOrder(
        Storage storage,
        Snapshot snapshot,
        FieldPath column,
        IndexSpec spec,
        long rows,
        String uuid,
        Progress progress) {
    List<Integer> fragmentIds() {
        return snapshot.manifest().fragments().stream().map(FragmentEntry::id).toList();
    }

    /** Builds in place. Listing the fragments is what keeps Lance from committing. */
    Index writeFiles(IndexType type, IndexParams parameters, List<Integer> fragmentIds) {
        return snapshot.dataset()
                .createIndex(
                        options(type, parameters).withFragmentIds(fragmentIds).build());
    }

    /**
     * For what Lance builds rightly only when it may commit: builds in a shallow clone in the temporary directory, and
     * copies the files over.
     */
    Index writeFilesThroughClone(IndexType type, IndexParams parameters) throws IOException {
        Path scratch = Files.createTempDirectory("clone");
        try (Dataset clone = snapshot.dataset()
                .shallowClone(
                        scratch.toString(),
                        Ref.ofMain(snapshot.manifest().stamp().getVersion()),
                        storage.options())) {
            Index index = clone.createIndex(options(type, parameters).build());
            String directory = IndexEntry.directory(uuid);
            for (String file : new LocalStorage(scratch).sizes(directory).keySet()) {
                storage.upload(scratch.resolve(directory).resolve(file), directory + "/" + file);
            }
            return index;
        } finally {
            new LocalStorage(scratch).delete("");
        }
    }

    /** The index gets its real name at the commit. */
    private IndexOptions.Builder options(IndexType type, IndexParams parameters) {
        return IndexOptions.builder(List.of(column.dotted()), type, parameters)
                .withIndexName(uuid)
                .withIndexUUID(uuid);
    }
}
