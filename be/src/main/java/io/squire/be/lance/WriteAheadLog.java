package io.squire.be.lance;

import io.squire.be.error.BackendException;
import java.io.IOException;

/** Rows that a writer has logged for a table and that no version holds yet. LanceDB shows them, and Lance 7 cannot. */
public final class WriteAheadLog {
    private static final String DIRECTORY = "_mem_wal";

    private WriteAheadLog() {}

    /** Throws if the version may lack rows that were written. */
    public static void requireEmpty(Layout version) throws IOException {
        if (!version.hasWriteAheadLog()) {
            return;
        }
        for (String shard : version.storage().list(DIRECTORY)) {
            if (version.storage().sizes(DIRECTORY + "/" + shard).keySet().stream()
                    .anyMatch(file -> !file.startsWith("manifest/"))) {
                throw BackendException.invalid(
                        "The writer of " + version.storage().uri().replaceFirst(".*/", "")
                                + " keeps rows in a write-ahead log (MemWAL), which Squire cannot read; query it with that program, or read the committed rows alone with FOR VERSION AS OF "
                                + version.stamp().getVersion());
            }
        }
    }
}
