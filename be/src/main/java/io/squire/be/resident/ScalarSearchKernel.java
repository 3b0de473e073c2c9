package io.squire.be.resident;

import io.squire.be.train.Metric;
import java.util.Arrays;

/** The reference, in plain Java. */
final class ScalarSearchKernel implements SearchKernel {
    @Override
    public void products(short[] codes, int rows, short[] weights, short origin, short[] sums) {
        Arrays.fill(sums, 0, rows, origin);
        for (int w = 0, at = 0; w < weights.length; w += CODES_A_WORD) {
            for (int row = 0; row < rows; row++) {
                int word = Short.toUnsignedInt(codes[at++]);
                sums[row] = (short) (sums[row]
                        + word * weights[w]
                        + (word >>> 4) * weights[w + 1]
                        + (word >>> 8) * weights[w + 2]
                        + (word >>> 12) * weights[w + 3]);
            }
        }
    }

    @Override
    public float squaredDistance(float[] query, float[] values, int at) {
        return Metric.L2.between(query, values, at);
    }

    @Override
    public float product(float[] query, float[] values, int at) {
        return -Metric.DOT.between(query, values, at);
    }

    @Override
    public void estimate(short[] codes, int terms, int rows, short[] sums, float factor, float margin, float[] into) {
        for (int row = 0; row < rows; row++) {
            into[row] = Codes.squares(codes, terms + row, rows)
                    - factor * Float.intBitsToFloat(codes[terms + 2 * rows + row] << Short.SIZE) * sums[row]
                    - margin * Codes.error(codes, terms + row, rows);
        }
    }
}
