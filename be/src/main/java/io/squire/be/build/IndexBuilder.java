package io.squire.be.build;

import java.io.IOException;
import org.lance.index.Index;

/** Writes the files of one family of indexes. */
interface IndexBuilder {
    /** Returns the segment, which is complete and not committed. */
    Index build(BuildOrder order) throws IOException;
}
