package io.squire.be.train;

/** The reference kernel, in plain Java. */
final class ScalarKernel implements Kernel {
    static final int WIDTH = 8;

    @Override
    public int width() {
        return WIDTH;
    }

    @Override
    public void scan(
            float[] points, int first, int dimension, float[] tiles, int firstLabel, float[] scores, float[] labels) {
        for (int lane = 0; lane < WIDTH; lane++) {
            int label = firstLabel;
            for (int tile = 0; tile < tiles.length; tile += TILE * (dimension + 1)) {
                float a = tiles[tile];
                float b = tiles[tile + 1];
                float c = tiles[tile + 2];
                float d = tiles[tile + 3];
                for (int i = 0; i < dimension; i++) {
                    float x = points[first * dimension + i * WIDTH + lane];
                    int at = tile + TILE * (i + 1);
                    a = Math.fma(x, tiles[at], a);
                    b = Math.fma(x, tiles[at + 1], b);
                    c = Math.fma(x, tiles[at + 2], c);
                    d = Math.fma(x, tiles[at + 3], d);
                }
                keepBetter(a, label++, first + lane, scores, labels);
                keepBetter(b, label++, first + lane, scores, labels);
                keepBetter(c, label++, first + lane, scores, labels);
                keepBetter(d, label++, first + lane, scores, labels);
            }
        }
    }

    private static void keepBetter(float score, int label, int point, float[] scores, float[] labels) {
        if (score > scores[point]) {
            scores[point] = score;
            labels[point] = label;
        }
    }
}
