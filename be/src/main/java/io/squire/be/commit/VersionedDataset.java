package io.squire.be.commit;

import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TRewrite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A dataset as the commit protocol sees it: numbered versions, and one way to add the next. Nothing is cached. */
public interface VersionedDataset {
    int ANY_FIELD = -1;

    /** Zero if there is no dataset. */
    long latestVersion() throws IOException;

    /** Empty if the version was never written or has been cleaned up. */
    Optional<VersionSummary> read(long version) throws IOException;

    /** For each fragment of a version, by id, the data files that hold a field. */
    Map<Integer, List<String>> dataFiles(long version, int fieldId) throws IOException;

    /** Whether all files of a staged segment are there. */
    boolean holds(TIndexSegment segment) throws IOException;

    boolean holds(TRewrite rewrite) throws IOException;

    /**
     * Writes version {@code change.onto() + 1} unless it exists. The gate is asked last, when nothing but the write
     * itself remains.
     *
     * @throws IOException if the version may or may not have been written
     */
    WriteResult write(Transaction change, Gate gate) throws IOException;

    /** The last check before a write. If it answers or throws anything, nothing is written. */
    @FunctionalInterface
    interface Gate {
        /** Empty to go ahead; otherwise what {@link #write} is to return. */
        Optional<WriteResult> check() throws IOException;
    }
}
