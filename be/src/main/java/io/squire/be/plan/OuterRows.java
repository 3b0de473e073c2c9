package io.squire.be.plan;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.arrow.HeldBatches;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;

/**
 * The left side of a join that searches for each row. Its first columns are the search's arguments. The others are kept,
 * so that the engine can read them again after a column that numbers the rows.
 */
public final class OuterRows implements Closeable {
    /** A hit names its row by a float. */
    private static final int MAX_ROWS = 1 << 24;

    private static final TField NUMBER = QueryBatch.addedColumn(-1, QueryBatch.INDEX_COLUMN);

    private final Rows source;
    private final List<TField> types;
    private final int arguments;
    private final BufferAllocator allocator;
    private final QueryContext context;
    /** The first is empty, and gives the types. */
    private final List<List<FieldVector>> batches = new ArrayList<>();

    private int count;

    public OuterRows(Rows source, TScanRequest scan, BufferAllocator allocator, QueryContext context)
            throws IOException {
        this.source = source;
        this.types = scan.getFor_each().getColumns();
        this.arguments = (scan.isSetSearch() ? 1 : 0) + (scan.isSetText_search() ? 1 : 0);
        this.allocator = allocator;
        this.context = context;
        keep(0);
    }

    /** Of the columns of {@link #again}. */
    public List<TField> types() {
        return Stream.concat(Stream.of(NUMBER), types.stream().skip(arguments)).toList();
    }

    /** How many rows have been read. */
    public int count() {
        return count;
    }

    /** The rows that have been read. */
    public Rows again() {
        return new HeldBatches(batches, 1);
    }

    @Override
    public void close() {
        batches.forEach(batch -> batch.forEach(FieldVector::close));
    }

    /** Loads the next batch, if there is one. */
    boolean next() throws IOException {
        if (!source.next()) {
            return false;
        }
        if (source.rows() > MAX_ROWS - count) {
            throw BackendException.invalid("A join searches for at most " + MAX_ROWS + " rows; filter its left side");
        }
        context.hold(keep(source.rows()), "The left side of the join", "filter it, or select fewer of its columns");
        return true;
    }

    /** Valid until the next batch is loaded. */
    FieldVector argument(int position) throws IOException {
        return source.column(position);
    }

    /** Returns the bytes that it took. */
    @CanIgnoreReturnValue
    private long keep(int rows) throws IOException {
        List<FieldVector> batch = new ArrayList<>();
        batches.add(batch);
        IntVector numbers = new IntVector(NUMBER.getName(), allocator);
        batch.add(numbers);
        numbers.allocateNew(rows);
        IntStream.range(0, rows).forEach(row -> numbers.set(row, count + row));
        numbers.setValueCount(rows);
        count += rows;
        for (int i = arguments; i < types.size(); i++) {
            FieldVector kept = source.column(i).getField().createVector(allocator);
            batch.add(kept);
            if (rows > 0) {
                source.column(i).makeTransferPair(kept).transfer();
            }
        }
        return batch.stream().mapToLong(FieldVector::getBufferSize).sum();
    }
}
