package io.squire.regression.bench;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A contender at work. Only {@link #build} is timed. */
interface Builder extends Closeable {
    /** Starts whatever must run before this dataset can be indexed. */
    void open(Path dataset) throws IOException;

    /** Returns once the index is committed. */
    void build() throws IOException, SQLException;

    /** The processes that do the work. */
    List<ProcessHandle> workers();

    /** The seconds that the last build spent in each phase, as far as that is known. */
    Map<String, Double> phases() throws IOException;
}
