package io.squire.be.lance;

import static java.util.Objects.requireNonNull;

import io.squire.be.arrow.Rows;
import io.squire.common.plan.RowColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Puts the columns that number the rows among those of a read that has their addresses. */
public final class WithRowColumns implements Rows, Closeable {
    private final Batches source;
    private final RowNumbers numbers;
    private final Map<Integer, RowColumn> kinds;
    private final SortedMap<Integer, UInt8Vector> columns = new TreeMap<>();

    /** @param kinds by their positions among all columns */
    public WithRowColumns(Snapshot snapshot, Batches source, Map<Integer, RowColumn> kinds) {
        this.source = source;
        this.numbers = new RowNumbers(snapshot);
        this.kinds = kinds;
        kinds.forEach((position, kind) -> columns.put(position, new UInt8Vector(kind.column(), snapshot.allocator())));
    }

    @Override
    public boolean next() throws IOException {
        if (!source.next()) {
            return false;
        }
        UInt8Vector addresses = source.addresses();
        for (Map.Entry<Integer, RowColumn> kind : kinds.entrySet()) {
            numbers.fill(
                    requireNonNull(columns.get(kind.getKey())),
                    kind.getValue(),
                    addresses.getValueCount(),
                    addresses::get);
        }
        return true;
    }

    @Override
    public int rows() throws IOException {
        return source.rows();
    }

    @Override
    public FieldVector column(int at) throws IOException {
        UInt8Vector own = columns.get(at);
        return own != null ? own : source.column(at - columns.headMap(at).size());
    }

    @Override
    public DictionaryProvider dictionaries() {
        return source.dictionaries();
    }

    @Override
    public void close() {
        columns.values().forEach(UInt8Vector::close);
    }
}
