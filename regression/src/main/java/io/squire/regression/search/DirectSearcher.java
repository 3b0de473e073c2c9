package io.squire.regression.search;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Calls Lance in this process, on a handle that stays open. */
record DirectSearcher(Dataset dataset, List<float[]> queries, int probes) implements Searcher {
    @Override
    public List<Hit> nearest(int query) throws Exception {
        ScanOptions options = new ScanOptions.Builder()
                .columns(List.of("id", "_distance"))
                .nearest(new Query.Builder()
                        .setColumn("v")
                        .setKey(queries.get(query))
                        .setK(K)
                        .setNprobes(probes)
                        .setDistanceType(DistanceType.L2)
                        .setUseIndex(true)
                        .build())
                .build();
        List<Hit> hits = new ArrayList<>();
        try (LanceScanner scanner = dataset.newScan(options);
                ArrowReader reader = scanner.scanBatches()) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                for (int row = 0; row < batch.getRowCount(); row++) {
                    hits.add(new Hit(
                            ((BigIntVector) batch.getVector(0)).get(row),
                            ((Float4Vector) batch.getVector(1)).get(row)));
                }
            }
        }
        return hits;
    }

    /** The handle is shared, and its owner closes it. */
    @Override
    public void close() {}
}
