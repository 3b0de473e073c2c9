package io.squire.regression.bench;

import io.squire.regression.data.Datasets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.VectorIndexParams;

/** Builds IVF_PQ with Lance's own createIndex. Says "ready", waits for a line, builds, and says "done". */
final class LancePeer {
    private LancePeer() {}

    /** Takes the dataset, the workload, and whether to train lightly. */
    public static void main(String[] arguments) throws IOException {
        Workload workload = Workload.valueOf(arguments[1]);
        IvfBuildParams.Builder ivf = new IvfBuildParams.Builder().setNumPartitions(workload.partitions);
        PQBuildParams.Builder pq = new PQBuildParams.Builder().setNumSubVectors(workload.subVectors);
        if (Boolean.parseBoolean(arguments[2])) {
            ivf.setMaxIters(PeerBuilder.LIGHT_ITERATIONS).setSampleRate(PeerBuilder.LIGHT_SAMPLE_RATE);
            pq.setMaxIters(PeerBuilder.LIGHT_ITERATIONS).setSampleRate(PeerBuilder.LIGHT_SAMPLE_RATE);
        }
        IndexParams parameters = IndexParams.builder()
                .setVectorIndexParams(VectorIndexParams.withIvfPqParams(workload.metric.lance, ivf.build(), pq.build()))
                .build();
        try (Dataset dataset = Datasets.open(Path.of(arguments[0]))) {
            System.out.println("ready");
            while (System.in.read() == '\n') {
                dataset.createIndex(IndexOptions.builder(List.of(Corpus.COLUMN), IndexType.IVF_PQ, parameters)
                        .build());
                System.out.println("done");
            }
        }
    }
}
