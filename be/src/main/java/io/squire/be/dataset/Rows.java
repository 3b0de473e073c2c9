package io.squire.be.dataset;

import java.io.IOException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Arrow batches, one after the other. A batch's columns are valid until the next is loaded. */
public interface Rows {
    boolean next() throws IOException;

    int rows() throws IOException;

    /** Before the first batch, an empty vector of the right type. */
    FieldVector column(int position) throws IOException;

    DictionaryProvider dictionaries();
}
