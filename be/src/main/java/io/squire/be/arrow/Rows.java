package io.squire.be.arrow;

import java.io.IOException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ValueVector;

/** Arrow batches, one after the other. A batch's columns are valid until the next is loaded. */
public interface Rows extends Cells {
    /** Before the first batch, an empty vector of the right type. */
    FieldVector column(int position) throws IOException;

    @Override
    default ValueVector vector(int position, int row) throws IOException {
        return column(position);
    }

    @Override
    default int index(int position, int row) {
        return row;
    }
}
