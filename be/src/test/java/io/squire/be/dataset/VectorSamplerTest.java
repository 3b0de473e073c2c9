package io.squire.be.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.testing.Tables;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;

class VectorSamplerTest {
    private static final int ROWS = 40_000;

    @TempDir
    Path table;

    private record Drawn(List<Integer> rows, long rowsRead) {}

    @ParameterizedTest
    @CsvSource({"1, 400, 500", "4, 400, 4000", "2, 15000, 40000"})
    void aSampleIsSeededUniformAndUsableAndReadsLittleMoreThanItNeeds(int oneIn, int size, int mostRead)
            throws IOException {
        write(row -> row % oneIn == 0);

        Drawn drawn = draw(size, false);

        assertThat(drawn.rows()).hasSize(size).doesNotHaveDuplicates().allMatch(row -> row % oneIn == 0);
        assertThat(drawn.rowsRead()).isLessThanOrEqualTo(mostRead);
        // Training takes the start of a sample for a smaller one.
        assertThat(drawn.rows().subList(0, 200).stream()
                        .mapToInt(row -> row)
                        .average()
                        .orElseThrow())
                .isBetween(0.42 * ROWS, 0.58 * ROWS);
        assertThat(draw(size, false)).isEqualTo(drawn);
    }

    @Test
    void theFewUsableVectorsOfALargeTableAreAllFound() throws IOException {
        write(row -> row >= ROWS - 3);

        assertThat(draw(256, false).rows()).containsExactlyInAnyOrder(ROWS - 3, ROWS - 2, ROWS - 1);
    }

    @Test
    void zeroVectorsCountUnlessTheMetricHasNoDistanceForThem() throws IOException {
        write(row -> false);

        assertThat(draw(50, true).rows()).hasSize(50).containsOnly(0);
        assertThat(draw(50, false).rows()).isEmpty();
    }

    @Test
    void deletedRowsAreNotDrawn() throws IOException {
        write(row -> true);
        Tables.change(table, dataset -> dataset.delete("id % 3 != 0"));

        assertThat(draw(400, false).rows()).hasSize(400).allMatch(row -> row % 3 == 0);
    }

    /** A usable vector starts with its row number. The others take turns at every way of being unusable. */
    private void write(IntPredicate usable) {
        Tables.writer(
                        table,
                        List.of(
                                Tables.field("id", Tables.INT),
                                Tables.field(
                                        "s",
                                        new ArrowType.Struct(),
                                        Tables.field("other", Tables.INT),
                                        Tables.vectors("v", Tables.FLOAT, 2))),
                        ROWS,
                        (root, row) -> {
                            ((IntVector) root.getVector("id")).setSafe(row, row);
                            StructVector struct = (StructVector) root.getVector("s");
                            struct.setIndexDefined(row);
                            if (usable.test(row)) {
                                Tables.setVector(struct.getChild("v"), row, row, 1);
                            } else if (row % 5 > 0) {
                                float[] odd = {0, Float.NaN, Float.NEGATIVE_INFINITY, Float.MAX_VALUE};
                                Tables.setVector(struct.getChild("v"), row, 0, odd[row % 5 - 1]);
                            }
                        })
                .maxRowsPerFile(ROWS / 4)
                .execute()
                .close();
    }

    private Drawn draw(int size, boolean zeroUsable) throws IOException {
        FieldPath column = FieldPath.matching(
                        new Versions(new LocalStorage(table)).latest().schema(), List.of("s", "v"))
                .get(0);
        try (Dataset dataset = Tables.open(table)) {
            VectorSampler sampler = new VectorSampler(dataset, column, dataset.countRows(), zeroUsable);
            Vectors sample = sampler.sample(size, done -> {});
            return new Drawn(
                    IntStream.range(0, sample.count())
                            .mapToObj(i -> (int) sample.values()[2 * i])
                            .toList(),
                    sampler.rowsRead());
        }
    }
}
