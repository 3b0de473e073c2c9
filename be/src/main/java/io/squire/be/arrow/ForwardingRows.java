package io.squire.be.arrow;

import java.io.IOException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** The same rows, with something done around the loading of each batch. */
public record ForwardingRows(Rows source, Advance advance) implements Rows {
    /** Takes the place of the source's {@link Rows#next}, which it calls. */
    @FunctionalInterface
    public interface Advance {
        boolean next() throws IOException;
    }

    @Override
    public boolean next() throws IOException {
        return advance.next();
    }

    @Override
    public int rows() throws IOException {
        return source.rows();
    }

    @Override
    public FieldVector column(int position) throws IOException {
        return source.column(position);
    }

    @Override
    public DictionaryProvider dictionaries() {
        return source.dictionaries();
    }
}
