package io.squire.regression.bench;

import java.io.IOException;
import java.nio.file.Path;

/** Data, and the IVF_PQ index to build on it. Public only for JMH. */
public enum Workload {
    GLOVE_L2("GloVe, l2", Metric.L2, 512, 25),
    GLOVE_COSINE("GloVe, cosine", Metric.COSINE, 512, 25),
    GLOVE_DOT("GloVe, dot", Metric.DOT, 512, 25),
    GLOVE_TENFOLD("GloVe x 10, l2", Metric.L2, 512, 25),
    CLUSTERED("768 dimensions, l2", Metric.L2, 128, 48),
    WIDE("100,000 x 768, l2", Metric.L2, 316, 96),
    TINY("Tiny, l2", Metric.L2, 64, 4);

    final String title;
    final Metric metric;
    final int partitions;
    final int subVectors;

    Workload(String title, Metric metric, int partitions, int subVectors) {
        this.title = title;
        this.metric = metric;
        this.partitions = partitions;
        this.subVectors = subVectors;
    }

    Corpus corpus(Path cache) throws IOException {
        return switch (this) {
            case GLOVE_L2, GLOVE_COSINE, GLOVE_DOT -> Corpus.cached(cache, "glove", () -> Glove.load(cache));
            case GLOVE_TENFOLD ->
                Corpus.cached(cache, "glove-tenfold", () -> Generated.repeated(Glove.load(cache), 10));
            case CLUSTERED -> Corpus.cached(cache, "clustered", () -> Generated.clustered(25_000, 768));
            case WIDE -> Corpus.cached(cache, "wide", () -> Generated.clustered(100_000, 768));
            case TINY -> Corpus.cached(cache, "tiny", () -> Generated.clustered(4000, 32));
        };
    }
}
