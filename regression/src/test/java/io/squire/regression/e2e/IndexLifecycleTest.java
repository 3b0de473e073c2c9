package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

class IndexLifecycleTest extends SharedClusterTest {
    static Stream<Arguments> types() {
        float[] vector = Column.vectorAt(7, Table.ITEMS_DIMENSION);
        return Stream.of(
                type("(price) USING BTREE", path -> Scans.filterUsesIndex(path, "price = 9.25")),
                type("(category) USING BITMAP", path -> Scans.filterUsesIndex(path, "category = 'games'")),
                type(
                        "(embedding) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'num_partitions'='4', 'num_sub_vectors'='4')",
                        path -> Scans.searchUsesIndex(path, "embedding", vector)));
    }

    private static Arguments type(String definition, Predicate<Path> isUsed) {
        return Arguments.of(definition, isUsed);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("types")
    void anyLanceReaderUsesTheIndexFromCreateUntilDrop(String definition, Predicate<Path> isUsed) throws Exception {
        Table.items().create(dataset, Table.ITEMS_ROWS);
        assertThat(isUsed).rejects(dataset);

        sql.run("CREATE INDEX i ON " + table + " " + definition);
        UUID created = onlySegment();
        assertThat(isUsed).accepts(dataset);
        assertThat(Damage.in(dataset)).isEmpty();

        sql.run("CREATE OR REPLACE INDEX i ON " + table + " " + definition);
        assertThat(onlySegment()).isNotEqualTo(created);
        assertThat(isUsed).accepts(dataset);
        assertThat(Damage.in(dataset)).isEmpty();

        sql.run("DROP INDEX i ON " + table);
        assertThat(Datasets.indexNames(dataset)).isEmpty();
        assertThat(isUsed).rejects(dataset);
        assertThat(Datasets.version(dataset))
                .as("one version for each statement")
                .isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BTREE", "BITMAP"})
    void nullRowsMatchNoComparisonWithOrWithoutAnIndex(String type) throws Exception {
        Table.of(
                        Column.bigint("id", row -> row + 1),
                        Column.bigint("x", row -> row == 2 ? null : (Object) (row * 4 + 1))
                                .nullable())
                .create(dataset, 3);
        assertNullsAreLeftOut();

        sql.run("CREATE INDEX i ON " + table + " (x) USING " + type);

        assertThat(Scans.filterUsesIndex(dataset, "NOT (x < 2)")).isTrue();
        assertNullsAreLeftOut();
    }

    @Test
    void aDatasetRecreatedAtTheSameVersionIsNotServedFromACache() throws Exception {
        OutsideWriter outside = Table.numbers().withStableRowIds().create(dataset, 100);
        sql.run(btree("CREATE"));
        assertThat(ids("x < 50")).hasSize(50);
        long version = Datasets.version(dataset);

        outside.recreate(outside.table().with(Column.text("added", row -> "new")), 1000, 1010)
                .createIndex("i", "x");

        assertThat(Datasets.version(dataset)).isEqualTo(version);
        assertThat(ids("x < 50")).isEmpty();
        assertThat(sql.column("added", "SELECT * FROM " + table + " WHERE x = 1003"))
                .containsExactly("new");
        assertThat(sql.column("Field", "DESC " + table)).containsExactly("id", "x", "y", "added");
    }

    private void assertNullsAreLeftOut() throws SQLException {
        assertThat(ids("NOT (x < 2)")).containsExactly("2");
        assertThat(ids("x != 7")).containsExactly("1", "2");
        assertThat(ids("x IN (1, NULL)")).containsExactly("1");
        assertThat(ids("x NOT IN (1, NULL)")).isEmpty();
        assertThat(ids("x IS NULL")).containsExactly("3");
    }

    private UUID onlySegment() {
        try (Dataset latest = Datasets.open(dataset)) {
            return Iterables.getOnlyElement(latest.getIndexes()).uuid();
        }
    }
}
