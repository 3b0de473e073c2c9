package io.squire.be.lance;

import static java.util.Objects.requireNonNull;

import io.squire.be.arrow.Rows;
import io.squire.be.manifest.RowAddress;
import io.squire.be.manifest.RowIds;
import io.squire.thrift.TRowIds;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Puts the rows' ids among the columns of a read that has their addresses. */
public final class WithRowIds implements Rows, Closeable {
    public static final String COLUMN = "_rowid";

    private final Snapshot snapshot;
    private final Batches source;
    private final int position;
    private final TRowIds kind;
    private final UInt8Vector ids;

    public WithRowIds(Snapshot snapshot, Batches source, int position, TRowIds kind) {
        this.snapshot = snapshot;
        this.source = source;
        this.position = position;
        this.kind = kind;
        this.ids = new UInt8Vector(COLUMN, snapshot.allocator());
    }

    @Override
    public boolean next() throws IOException {
        if (!source.next()) {
            return false;
        }
        UInt8Vector addresses = source.addresses();
        fill(ids, snapshot, kind, addresses.getValueCount(), addresses::get);
        return true;
    }

    /** Gives it new memory, since the last batch may still be in use. */
    public static void fill(UInt8Vector ids, Snapshot snapshot, TRowIds kind, int rows, IntToLongFunction addresses)
            throws IOException {
        boolean stable = kind == TRowIds.LANCE && snapshot.layout().hasStableRowIds();
        ids.allocateNew(rows);
        Map<Integer, RowIds> known = new HashMap<>();
        for (int row = 0; row < rows; row++) {
            long address = addresses.applyAsLong(row);
            int fragment = RowAddress.fragment(address);
            if (stable && !known.containsKey(fragment)) {
                known.put(fragment, snapshot.rowIds(fragment));
            }
            ids.set(row, stable ? requireNonNull(known.get(fragment)).at((int) address) : address);
        }
        ids.setValueCount(rows);
    }

    @Override
    public int rows() throws IOException {
        return source.rows();
    }

    @Override
    public FieldVector column(int at) throws IOException {
        return at == position ? ids : source.column(at < position ? at : at - 1);
    }

    @Override
    public DictionaryProvider dictionaries() {
        return source.dictionaries();
    }

    @Override
    public void close() {
        ids.close();
    }
}
