package io.squire.be.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.check.Neighbours.Probe;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.testing.Tables;
import io.squire.be.train.Metric;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TNeighbours;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.lance.Dataset;

class NeighboursTest {
    private static final int QUERIES = 40;

    @TempDir
    Path dir;

    private Dataset dataset;
    private FieldPath column;

    @BeforeEach
    void open() throws IOException {
        Path table = Tables.items(dir.resolve("t.lance"), 3 * Tables.FRAGMENT_ROWS);
        dataset = Tables.open(table);
        column = FieldPath.matching(
                        new Versions(new LocalStorage(table)).latest().schema(), List.of("v"))
                .get(0);
    }

    @AfterEach
    void close() {
        dataset.close();
    }

    @ParameterizedTest
    @EnumSource
    void partsAddUpToTheWhole(Metric metric) throws IOException {
        List<Probe> whole = neighbours(metric, QUERIES).probes(List.of());
        TNeighbours first = neighbours(metric, QUERIES).in(List.of(0));
        TNeighbours others = neighbours(metric, QUERIES).in(List.of(1, 2));
        assertThat(whole).hasSize(QUERIES).allMatch(probe -> probe.nearest().size() == Neighbours.K);
        for (List<TNeighbours> known : List.of(List.of(first), List.of(others, first))) {
            assertThat(neighbours(metric, QUERIES).probes(known))
                    .usingRecursiveComparison()
                    .isEqualTo(whole);
        }
    }

    @Test
    void aPartIsNotReadAgainUnlessItsQueriesWereOthers() throws IOException {
        Neighbours neighbours = neighbours(Metric.L2, QUERIES);
        List<Integer> all = List.of(0, 1, 2);
        assertThat(neighbours.probes(List.of(neighbours.in(List.of()).setFragment_ids(all))))
                .isEmpty();
        assertThat(neighbours.probes(List.of(neighbours(Metric.L2, QUERIES + 1).in(all))))
                .usingRecursiveComparison()
                .isEqualTo(neighbours.probes(List.of()));
    }

    private Neighbours neighbours(Metric metric, int count) throws IOException {
        return new Neighbours(dataset, column, metric, Neighbours.sample(dataset, column, metric, count));
    }
}
