package io.squire.regression.data;

import io.squire.common.Messages;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Reads a dataset as any Lance reader does, and tells from Lance's own statistics whether an index took part. */
public final class Scans {
    /** The non-NULL values of one column. */
    public record Result(List<Object> values, long indexComparisons) {}

    private Scans() {}

    public static boolean filterUsesIndex(Path dataset, String filter) {
        try (Dataset latest = Datasets.open(dataset)) {
            return filter(latest, filter, true).indexComparisons() > 0;
        }
    }

    public static boolean searchUsesIndex(Path dataset, String column, float[] vector) {
        try (Dataset latest = Datasets.open(dataset)) {
            return nearest(
                                    latest,
                                    new Query.Builder()
                                            .setColumn(column)
                                            .setKey(vector)
                                            .setK(10)
                                            .setUseIndex(true))
                            .indexComparisons()
                    > 0;
        }
    }

    public static List<Object> column(Dataset dataset, String column) {
        return read(dataset, new ScanOptions.Builder().columns(List.of(column)), column)
                .values();
    }

    public static Result text(Dataset dataset, FullTextQuery query, String column) {
        return read(
                dataset,
                new ScanOptions.Builder().columns(List.of(column, "_score")).fullTextQuery(query),
                column);
    }

    /** Gives row ids. */
    static Result filter(Dataset dataset, String filter, boolean useIndex) {
        return read(
                dataset,
                new ScanOptions.Builder().withRowId(true).filter(filter).useScalarIndex(useIndex),
                "_rowid");
    }

    /** Gives row ids. */
    public static Result nearest(Dataset dataset, Query.Builder query) {
        return read(
                dataset,
                new ScanOptions.Builder()
                        .columns(List.of("_distance"))
                        .withRowId(true)
                        .nearest(query.build()),
                "_rowid");
    }

    private static Result read(Dataset dataset, ScanOptions.Builder options, String column) {
        try (LanceScanner scanner = dataset.newScan(options.collectStats(true).build())) {
            List<Object> values = new ArrayList<>();
            try (ArrowReader batches = scanner.scanBatches()) {
                while (batches.loadNextBatch()) {
                    FieldVector vector = batches.getVectorSchemaRoot().getVector(column);
                    IntStream.range(0, vector.getValueCount())
                            .mapToObj(vector::getObject)
                            .filter(Objects::nonNull)
                            .forEach(values::add);
                }
            }
            return new Result(values, scanner.getStats().orElseThrow().getIndexComparisons());
        } catch (Exception e) {
            throw new IllegalStateException("cannot scan " + dataset.uri() + ": " + Messages.of(e), e);
        }
    }
}
