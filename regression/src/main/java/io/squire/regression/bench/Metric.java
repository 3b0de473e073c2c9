package io.squire.regression.bench;

import java.util.Locale;
import org.lance.index.DistanceType;

enum Metric {
    L2(DistanceType.L2),
    COSINE(DistanceType.Cosine),
    DOT(DistanceType.Dot);

    final DistanceType lance;

    Metric(DistanceType lance) {
        this.lance = lance;
    }

    /** Orders the rows for one query as the distance does, nearest first. */
    float rank(float dot, float rowNorm) {
        return switch (this) {
            case L2 -> rowNorm * rowNorm - 2 * dot;
            case COSINE -> -dot / rowNorm;
            case DOT -> -dot;
        };
    }

    /** As SQL and LanceDB spell it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
