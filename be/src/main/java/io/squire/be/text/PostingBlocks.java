package io.squire.be.text;

import java.util.Arrays;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.IntsRef;
import org.apache.lucene.util.IntsRefBuilder;

/**
 * Encodes the postings of one term at a time in version 2 of Lance's format. Rows come in blocks of 128, each with its
 * highest score. A full block is bit-packed, and the last has variable-length integers. Positions follow the same blocks
 * in a stream of their own. Used by one thread.
 */
public final class PostingBlocks {
    private static final int BLOCK = 128;

    /** Lance unpacks with registers of four integers, so the words of every fourth value form one sequence of bits. */
    private static final int LANES = 4;

    // Lance computes the bounds in single precision.
    private static final float K1 = (float) Bm25.K1;
    private static final float B = (float) Bm25.B;

    private final int[] lengths;
    private final int partRows;
    private final float meanLength;
    private final boolean withPositions;
    private final int[] steps = new int[BLOCK];
    private final int[] counts = new int[BLOCK];
    private final int[] gaps = new int[BLOCK];
    private final int[] words = new int[BLOCK + LANES];
    private final BytesRefBuilder blocks = new BytesRefBuilder();
    private final BytesRefBuilder positions = new BytesRefBuilder();
    private final IntsRefBuilder blockStarts = new IntsRefBuilder();
    private final IntsRefBuilder positionStarts = new IntsRefBuilder();
    private int rows;
    private int inBlock;
    private int gapCount;
    private int firstRow;
    private int lastRow;
    private int lastPosition;
    private float bestInBlock;
    private float bestScore;

    /** @param lengths of the part's rows, which have so many tokens in all */
    PostingBlocks(int[] lengths, int partRows, long tokens, boolean withPositions) {
        this.lengths = lengths;
        this.partRows = partRows;
        this.meanLength = (float) tokens / (float) partRows;
        this.withPositions = withPositions;
    }

    /** How many hold the term. */
    public int rows() {
        return rows;
    }

    public float bestScore() {
        return bestScore;
    }

    /** One after the other. */
    public BytesRef blocks() {
        return blocks.get();
    }

    public IntsRef blockStarts() {
        return blockStarts.get();
    }

    public BytesRef positions() {
        return positions.get();
    }

    public IntsRef positionStarts() {
        return positionStarts.get();
    }

    void begin() {
        blocks.clear();
        positions.clear();
        blockStarts.clear();
        positionStarts.clear();
        rows = 0;
    }

    /** In ascending order. */
    void add(int row, int position) {
        if (rows == 0 || row != lastRow) {
            beginRow(row);
        }
        counts[inBlock - 1]++;
        if (withPositions) {
            gaps[gapCount++] = position - lastPosition;
            lastPosition = position;
            if (gapCount == BLOCK) {
                pack(gaps, positions);
                gapCount = 0;
            }
        }
    }

    void end() {
        endRow();
        endBlock();
        // The term's weight is known only now.
        float weight =
                (float) Math.log(((float) partRows - (float) rows + 0.5f) / ((float) rows + 0.5f) + 1) * (K1 + 1);
        bestScore = 0;
        for (int block = 0; block < blockStarts.length(); block++) {
            float score = weight * (float) BitUtil.VH_LE_FLOAT.get(blocks.bytes(), blockStarts.intAt(block));
            BitUtil.VH_LE_FLOAT.set(blocks.bytes(), blockStarts.intAt(block), score);
            bestScore = Math.max(bestScore, score);
        }
    }

    private void beginRow(int row) {
        if (rows > 0) {
            endRow();
        }
        if (inBlock == BLOCK) {
            endBlock();
        }
        if (inBlock == 0) {
            firstRow = row;
            positionStarts.append(positions.length());
        }
        steps[inBlock] = inBlock == 0 ? 0 : row - lastRow;
        counts[inBlock++] = 0;
        lastRow = row;
        lastPosition = 0;
        rows++;
    }

    private void endRow() {
        float count = (float) counts[inBlock - 1];
        bestInBlock = Math.max(bestInBlock, count / (count + K1 * (1 - B + B * (float) lengths[lastRow] / meanLength)));
    }

    private void endBlock() {
        blockStarts.append(blocks.length());
        appendInt(Float.floatToRawIntBits(bestInBlock), blocks);
        if (inBlock == BLOCK) {
            appendInt(firstRow, blocks);
            pack(steps, blocks);
            pack(counts, blocks);
        } else {
            steps[0] = firstRow;
            appendVarints(steps, inBlock, blocks);
            appendVarints(counts, inBlock, blocks);
        }
        appendVarints(gaps, gapCount, positions);
        inBlock = 0;
        gapCount = 0;
        bestInBlock = 0;
    }

    /** A byte with the width in bits, and then the values. */
    private void pack(int[] values, BytesRefBuilder out) {
        int all = 0;
        for (int value : values) {
            all |= value;
        }
        int width = Integer.SIZE - Integer.numberOfLeadingZeros(all);
        Arrays.fill(words, 0);
        for (int i = 0; i < BLOCK; i++) {
            int bit = i / LANES * width;
            int word = bit / Integer.SIZE * LANES + i % LANES;
            long placed = (long) values[i] << (bit % Integer.SIZE);
            words[word] |= (int) placed;
            words[word + LANES] |= (int) (placed >>> Integer.SIZE);
        }
        out.append((byte) width);
        for (int word = 0; word < width * LANES; word++) {
            appendInt(words[word], out);
        }
    }

    private static void appendInt(int value, BytesRefBuilder out) {
        int at = out.length();
        out.grow(at + Integer.BYTES);
        BitUtil.VH_LE_INT.set(out.bytes(), at, value);
        out.setLength(at + Integer.BYTES);
    }

    private static void appendVarints(int[] values, int count, BytesRefBuilder out) {
        out.grow(out.length() + count * Varints.MAX_BYTES);
        for (int i = 0; i < count; i++) {
            out.setLength(Varints.put(out.bytes(), out.length(), values[i]));
        }
    }
}
