package io.squire.be.rows;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Rows that can be read any number of times, always in the same order. */
public interface RowSource {
    /** Takes batches, each of which is valid only during the call. */
    interface Sink {
        void accept(VectorSchemaRoot batch) throws IOException;
    }

    /** The rows of another source, with the same fields. */
    interface Forwarding extends RowSource {
        RowSource source();

        @Override
        default List<Field> fields() {
            return source().fields();
        }

        @Override
        default int rows() {
            return source().rows();
        }
    }

    List<Field> fields();

    int rows();

    void each(Sink sink) throws IOException;

    /** The rows of several sources with the same fields. */
    static RowSource concat(List<Field> fields, List<? extends RowSource> sources) {
        return new RowSource() {
            @Override
            public List<Field> fields() {
                return fields;
            }

            @Override
            public int rows() {
                return sources.stream().mapToInt(RowSource::rows).reduce(0, Math::addExact);
            }

            @Override
            public void each(Sink sink) throws IOException {
                for (RowSource source : sources) {
                    source.each(sink);
                }
            }
        };
    }
}
