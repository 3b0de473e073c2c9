package io.squire.be.arrow;

import java.io.IOException;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Rows in batches, as far as reading their values one by one needs. */
public interface Cells {
    boolean next() throws IOException;

    int rows() throws IOException;

    /** The vector that holds a column's value for a row of the batch. */
    ValueVector vector(int position, int row) throws IOException;

    /** Where in that vector it is. */
    int index(int position, int row);

    DictionaryProvider dictionaries();
}
