package io.squire.regression.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.IntMath;
import io.squire.be.dataset.Batches;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.lance.Dataset;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** A dataset of the columns id and vector, with its held-out queries and their true neighbours beside it. */
final class Corpus {
    static final String COLUMN = "vector";
    static final int PROBES = 32;

    private static final int FRAGMENTS = 8;

    record Answers(int fragmentRows, List<float[]> queries, Map<Metric, List<List<Integer>>> nearest) {}

    interface Source {
        Points load() throws IOException;
    }

    private final Path dataset;
    private final Answers answers;

    private Corpus(Path dataset, Answers answers) {
        this.dataset = dataset;
        this.answers = answers;
    }

    /** Writes the corpus into {@code cache}, unless it is there. */
    static Corpus cached(Path cache, String name, Source source) throws IOException {
        Path dataset = Files.createDirectories(cache).resolve(name + ".lance");
        Path json = cache.resolve(name + ".queries.json");
        ObjectMapper mapper = new ObjectMapper();
        if (!Files.exists(json)) {
            if (Files.exists(dataset)) {
                MoreFiles.deleteRecursively(dataset, RecursiveDeleteOption.ALLOW_INSECURE);
            }
            Path partial = cache.resolve(name + ".partial");
            mapper.writeValue(partial.toFile(), write(source.load(), dataset));
            Files.move(partial, json);
        }
        return new Corpus(dataset, mapper.readValue(json.toFile(), Answers.class));
    }

    private static Answers write(Points points, Path dataset) throws IOException {
        int fragmentRows = IntMath.divide(points.rows(), FRAGMENTS, RoundingMode.UP);
        Column vector = new Column(
                Column.vector(COLUMN, points.dimension()).field(),
                row -> points.row().apply((int) row));
        Table.of(Column.bigint("id", row -> row), vector)
                .inFragmentsOf(fragmentRows)
                .create(dataset, points.rows());
        return new Answers(
                fragmentRows, points.queries(), points.queries().isEmpty() ? Map.of() : ExactSearch.of(points));
    }

    /** Makes a dataset without indexes. Lance never changes a file, so the two share their data files. */
    void copyTo(Path target) throws IOException {
        copy(dataset, target);
    }

    static void copy(Path dataset, Path target) throws IOException {
        try (Stream<Path> files = Files.walk(dataset)) {
            for (Path file : files.toList()) {
                Path copy = target.resolve(dataset.relativize(file));
                if (dataset.resolve("data").equals(file.getParent())) {
                    Files.createLink(copy, file);
                } else {
                    Files.copy(file, copy);
                }
            }
        }
    }

    HeldOut heldOut(Metric metric) {
        return new HeldOut(
                answers.queries(), Objects.requireNonNull(answers.nearest().get(metric)));
    }

    /** Writes the vectors as little-endian floats, and gives their number. */
    long export(Path file) throws IOException {
        try (Dataset rows = Datasets.open(dataset);
                Batches batches = Batches.scan(rows, new ScanOptions.Builder().columns(List.of(COLUMN)));
                FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            while (batches.next()) {
                FieldVector numbers = batches.column(0).getChildrenFromFields().get(0);
                out.write(numbers.getDataBuffer().nioBuffer(0, numbers.getValueCount() * Float.BYTES));
            }
            return rows.countRows();
        }
    }

    boolean hasQueries() {
        return !answers.queries().isEmpty();
    }

    /** Recall@10 of the index in a copy, without refinement. Throws if a search did not use an index. */
    double recall(Path copy, Metric metric) {
        List<List<Integer>> nearest = Objects.requireNonNull(answers.nearest().get(metric));
        try (Dataset indexed = Datasets.open(copy)) {
            long found = IntStream.range(0, nearest.size())
                    .parallel()
                    .mapToLong(q -> search(indexed, answers.queries().get(q), metric).stream()
                            .filter(nearest.get(q)::contains)
                            .count())
                    .sum();
            return (double) found / (nearest.size() * ExactSearch.K);
        }
    }

    private List<Integer> search(Dataset indexed, float[] query, Metric metric) {
        Scans.Result result = Scans.nearest(
                indexed,
                new Query.Builder()
                        .setColumn(COLUMN)
                        .setKey(query)
                        .setK(ExactSearch.K)
                        .setNprobes(PROBES)
                        .setDistanceType(metric.lance)
                        .setUseIndex(true));
        if (result.indexComparisons() == 0) {
            throw new IllegalStateException("a search of " + indexed.uri() + " used no index");
        }
        // A row id is the fragment's number above the row's place in it.
        return result.values().stream()
                .map(id -> ((Number) id).longValue())
                .map(id -> (int) (id >>> Integer.SIZE) * answers.fragmentRows() + id.intValue())
                .toList();
    }
}
