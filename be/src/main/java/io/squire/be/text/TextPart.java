package io.squire.be.text;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.store.ByteArrayDataInput;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/** One part of a text index while it is built: its rows, and where each term occurs in them. Used by one thread. */
public final class TextPart {
    /** Of a term's objects, beside its letters and occurrences. */
    private static final int TERM_BYTES = 200;

    private final boolean withPositions;
    private final Map<String, Term> terms = new HashMap<>();
    private long[] rowIds = new long[0];
    private int[] lengths = new int[0];
    private int rows;
    private int length;
    private long tokens;
    private long heapBytes;
    private boolean regular = true;

    /** Each occurrence is the step from the row of the one before, and then its position, as variable-length integers. */
    static final class Term {
        private final BytesRef text;
        private byte[] occurrences = BytesRef.EMPTY_BYTES;
        private int used;
        private int lastRow;

        private Term(String text) {
            this.text = new BytesRef(text);
        }

        private void append(int value) {
            used = Varints.put(occurrences, used, value);
        }
    }

    TextPart(boolean withPositions) {
        this.withPositions = withPositions;
    }

    Term term(String text) {
        return terms.computeIfAbsent(text, first -> {
            heapBytes += TERM_BYTES + 4L * text.length();
            return new Term(text);
        });
    }

    /** To the row that {@link #endRow} will name. */
    void add(Term term, int position) {
        int room = term.occurrences.length;
        if (term.used + 2 * Varints.MAX_BYTES > room) {
            term.occurrences = Arrays.copyOf(term.occurrences, room + room / 2 + 3 * Varints.MAX_BYTES);
            heapBytes += term.occurrences.length - room;
        }
        term.append(rows - term.lastRow);
        term.lastRow = rows;
        if (withPositions) {
            term.append(position);
        }
        length++;
    }

    /** LanceDB does not count a row without a term. */
    void endRow(long id) {
        if (length > 0) {
            rowIds = ArrayUtil.grow(rowIds, rows + 1);
            lengths = ArrayUtil.grow(lengths, rows + 1);
            rowIds[rows] = id;
            lengths[rows++] = length;
            tokens += length;
            heapBytes += 2 * Long.BYTES;
            length = 0;
        }
    }

    long heapBytes() {
        return heapBytes;
    }

    /** If true, it was given no row with {@link IrregularWords}. */
    public boolean isRegular() {
        return regular;
    }

    void noteIrregular() {
        regular = false;
    }

    public int rows() {
        return rows;
    }

    public long rowId(int row) {
        return rowIds[row];
    }

    /** In terms. */
    public int length(int row) {
        return lengths[row];
    }

    /** Takes the postings of one term after another. They are valid during the call. */
    public interface Sink {
        void accept(PostingBlocks postings) throws IOException;
    }

    /** Hands over all postings, and returns their terms in the same order, which is that of their bytes. */
    public List<BytesRef> drain(Sink sink) throws IOException {
        List<Term> sorted = new ArrayList<>(terms.values());
        sorted.sort(Comparator.comparing(term -> term.text));
        PostingBlocks blocks = new PostingBlocks(lengths, rows, tokens, withPositions);
        for (Term term : sorted) {
            ByteArrayDataInput in = new ByteArrayDataInput(term.occurrences, 0, term.used);
            blocks.begin();
            for (int row = 0; !in.eof(); ) {
                row += in.readVInt();
                blocks.add(row, withPositions ? in.readVInt() : 0);
            }
            blocks.end();
            sink.accept(blocks);
        }
        return Lists.transform(sorted, term -> term.text);
    }
}
