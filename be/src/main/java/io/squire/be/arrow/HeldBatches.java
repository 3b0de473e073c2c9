package io.squire.be.arrow;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Batches that are in memory already. Each has at least one column, and their owner closes them. */
public final class HeldBatches implements Rows {
    private final List<List<FieldVector>> batches;
    private int next;
    private int current;

    /** @param first the place of the first batch to give; an earlier one only tells the types */
    public HeldBatches(List<List<FieldVector>> batches, int first) {
        this.batches = batches;
        this.next = first;
    }

    @Override
    public boolean next() {
        if (next == batches.size()) {
            return false;
        }
        current = next++;
        return true;
    }

    @Override
    public int rows() {
        return column(0).getValueCount();
    }

    @Override
    public FieldVector column(int position) {
        return batches.get(current).get(position);
    }

    @Override
    public DictionaryProvider dictionaries() {
        return new DictionaryProvider.MapDictionaryProvider();
    }
}
