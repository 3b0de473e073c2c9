package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.squire.regression.cluster.Row;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Distances between doubles whose squares do not fit a double, or a float. */
class ExtremeDistancesTest extends BesideLanceDbTest {

    @ParameterizedTest
    @ValueSource(doubles = {1e180, 1e-180, 1e100, 1e-100, 1e307, 1e-307})
    void theDistanceIsRightAtAnyScale(double unit) throws Exception {
        lanceDb.create(
                dataset,
                "id int64, v doubles(2)",
                false,
                numbered("v", List.of(-8 * unit, 6 * unit), List.of(3 * unit, 4 * unit), List.of(0, 0), null));
        String axis = "[" + 6 * unit + ", 0]";

        Map<String, Double> values = Map.of(
                "l2_distance(v, [0, 0])",
                5 * unit,
                "v <-> " + axis,
                5 * unit,
                "cosine_distance(v, " + axis + ")",
                0.4,
                "v <=> [1, 0]",
                0.4,
                "cosine_similarity([0, " + 1 / unit + "], v)",
                0.8,
                "inner_product(v, [" + 1 / unit + ", 0])",
                3.0,
                "1 + inner_product([%s, %1$s], [%1$s, -%1$s])".formatted(Math.scalb(1.0, Math.getExponent(unit))),
                1.0);
        for (Map.Entry<String, Double> entry : values.entrySet()) {
            assertClose(
                    sql.row("SELECT " + entry.getKey() + " AS d FROM " + table + " WHERE id = 1"), entry.getValue());
        }
        assertThat(ids("cosine_distance(v, " + axis + ") IS NULL")).containsExactly("2", "3");

        String nearest = "SELECT id, v %s AS d FROM " + table + " WHERE id < 2 ORDER BY d LIMIT 1";
        assertClose(sql.row(nearest.formatted("<-> " + axis)), 5 * unit);
        assertClose(sql.row(nearest.formatted("<-> [0, 0]")), 5 * unit);
        assertClose(sql.row(nearest.formatted("<=> " + axis)), 0.4);
        assertClose(sql.row(nearest.formatted("<=> [1, 0]")), 0.4);
        assertThat(sql.column("_distance", search("vector_search", "v", "query_vector=[1, 0]; metric=cosine")))
                .containsExactly("0.4", "1.8");
    }

    private static void assertClose(Row row, double expected) {
        assertThat(Double.parseDouble(row.get("d")) / expected).as("%s", row).isCloseTo(1, within(1e-6));
    }
}
