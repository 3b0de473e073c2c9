package io.squire.be.query;

import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.column;
import static io.squire.be.testing.Client.nearest;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Tables;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVectorSearch;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;

class VectorSearchTest extends BackendTestBase {
    private static final float[] ORIGIN = {0, 0};

    /** Row n is at squared distance n * n from the origin. */
    private void writeLine() {
        Tables.writer(
                        table,
                        List.of(
                                Tables.field("id", Tables.INT),
                                Tables.field("Odd one", Tables.INT),
                                Tables.vectors("v", Tables.FLOAT, 2)),
                        300,
                        (root, row) -> {
                            ((IntVector) root.getVector(0)).setSafe(row, row);
                            ((IntVector) root.getVector(1)).setSafe(row, row % 2);
                            Tables.setVector(root.getVector(2), row, row, 0);
                        })
                .maxRowsPerFile(100)
                .execute()
                .close();
    }

    private TScanRequest hits(TVectorSearch search) {
        return be.select(table, "id", "_distance").setSearch(search);
    }

    @Test
    void theSearchsOwnOffsetFilterAndBoundsChooseTheHits() {
        writeLine();
        assertThat(be.rows(hits(nearest("v", ORIGIN, 2, "l2").setOffset(3)))).containsExactly("3|9", "4|16");
        assertThat(be.rows(hits(nearest("v", ORIGIN, 2, "l2").setFilter("`Odd one` = 1"))))
                .containsExactly("1|1", "3|9");
        assertThat(be.rows(hits(
                        nearest("v", ORIGIN, 2, "l2").setFilter("`Odd one` = 1").setPrefilter(false))))
                .containsExactly("1|1");
        assertThat(be.rows(hits(nearest("v", ORIGIN, 3, "l2")
                        .setOffset(1)
                        .setDistance_lower_bound(10_000)
                        .setDistance_upper_bound(103 * 103))))
                .containsExactly("101|10201", "102|10404");
        assertThat(be.rows(hits(nearest("v", ORIGIN, 1, "l2").setTop_k(4_294_967_295L))))
                .hasSize(300);
        assertThat(be.rows(hits(nearest("v", ORIGIN, 1, "l2").setOffset(4_000_000_000L))))
                .isEmpty();
    }

    @Test
    void theOuterClausesApplyToTheHits() {
        writeLine();
        TScanRequest six = hits(nearest("v", ORIGIN, 6, "l2"));
        assertThat(be.rows(six.deepCopy().setOffset(4).setLimit(1))).containsExactly("4|16");
        assertThat(be.rows(six.deepCopy().setFilter("`Odd one` = 1 AND `_distance` > 1")))
                .containsExactly("3|9", "5|25");
        assertThat(be.rows(six.deepCopy().setFilter("id > 100"))).isEmpty();
        assertThat(be.rows(six.deepCopy().setFilter("id > 1").setCount_only(true)))
                .containsExactly("4");
        assertThat(be.rows(six.deepCopy()
                        .setLimit(2)
                        .setOrder_by(List.of(
                                new TOrdering(column("Odd one"), true, true),
                                new TOrdering(column("_distance"), false, true)))))
                .containsExactly("4|16", "2|4");
        assertThat(be.rows(
                        hits(nearest("v", ORIGIN, 6, "l2").setFilter("id < 0")).setFilter("id > 1")))
                .isEmpty();
    }

    @Test
    void anEmptyTableHasNoHits() {
        Tables.items(table, 0);
        assertThat(be.rows(hits(nearest("v", Tables.vector(1), 3, "l2")))).isEmpty();
    }

    @Test
    void eachMetricIsServedByItsOwnIndex() throws Exception {
        Tables.items(table, 600);
        be.commit(be.create(table, "z_cosine", "v", "IVF_PQ").setProperties_json("{\"metric\":\"cosine\"}"));
        be.commit(be.create(table, "a_l2", "v", "IVF_PQ"));
        be.commit(be.create(table, "by_x", "x", "BITMAP"));
        TScanRequest cosine = hits(nearest("v", Tables.vector(1), 3, "cosine")
                .setFilter("x = 1")
                .setRefine_factor(Integer.MAX_VALUE)
                .setNprobes(Integer.MAX_VALUE)
                .setEf(Integer.MAX_VALUE));
        TScanRequest l2 = hits(nearest("v", Tables.vector(1), 3, "l2"));

        assertThat(be.explain(cosine)).contains("index=z_cosine", "index=by_x");
        assertThat(be.open(cosine).getWarnings()).isEmpty();
        assertThat(be.rows(cosine).get(0)).startsWith("1|");
        assertThat(be.explain(l2)).contains("index=a_l2");
        assertThat(be.open(l2).getWarnings()).isEmpty();
        assertThat(be.rows(l2).get(0)).isEqualTo("1|0");

        TScanRequest dot = hits(nearest("v", Tables.vector(1), 3, "dot"));
        assertThat(be.explain(dot)).doesNotContain("index=");
        assertThat(be.open(dot).getWarnings()).singleElement().asString().contains("metric l2, not dot");
    }

    @Test
    void doublesAndBytesCanBeSearched() {
        Tables.writer(
                        table,
                        List.of(
                                Tables.vectors("u", new ArrowType.Int(8, false), 1),
                                Tables.vectors("i", new ArrowType.Int(8, true), 1),
                                Tables.vectors("d", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE), 1)),
                        4,
                        (root, row) -> {
                            for (int column = 0; column < 2; column++) {
                                FixedSizeListVector lists = (FixedSizeListVector) root.getVector(column);
                                lists.setNotNull(row);
                                ((BaseIntVector) lists.getDataVector()).setWithPossibleTruncate(row, row);
                            }
                            Tables.setVector(root.getVector(2), row, row);
                        })
                .execute()
                .close();
        assertThat(be.rows(be.select(table, "d", "_distance").setSearch(nearest("d", new float[] {3}, 1, "l2"))))
                .containsExactly("[3]|0");
        TScanRequest bits = be.select(table, "_distance", "u");
        assertThat(be.rows(bits.setSearch(
                        nearest("u", new float[] {2}, 9, "hamming").setFilter("d[1] > 0"))))
                .containsExactly("0|[2]", "1|[3]", "2|[1]");
        TScanRequest bytes = be.select(table, "i", "_distance");
        assertThat(be.rows(
                        bytes.setSearch(nearest("i", new float[] {-1}, 2, "l2").setOffset(1))))
                .containsExactly("[1]|4", "[2]|9");
        assertThat(be.rows(bytes.setSearch(nearest("i", new float[] {2}, 1, "dot"))))
                .containsExactly("[3]|-5");
        assertThat(be.rows(bytes.setSearch(nearest("i", new float[] {0}, 9, "l2")
                        .setDistance_lower_bound(1)
                        .setDistance_upper_bound(9))))
                .containsExactly("[1]|1", "[2]|4");
        assertThat(be.rows(
                        bytes.setSearch(nearest("i", new float[] {0}, 9, "l2").setOffset(4))))
                .isEmpty();
    }

    @Test
    void eachVectorOfAMatrixAddsItsDistanceToTheNearestOfARow() {
        // Row n holds the n vectors (1, 0) to (n, 0), and so row 0 none.
        Field lists = Tables.field("m", new ArrowType.List(), Tables.vectors("item", Tables.FLOAT, 2));
        Tables.writer(table, List.of(Tables.field("id", Tables.INT), lists), 5, (root, row) -> {
                    ((IntVector) root.getVector(0)).setSafe(row, row);
                    ListVector column = (ListVector) root.getVector(1);
                    int start = column.startNewValue(row);
                    for (int i = 0; i < row; i++) {
                        Tables.setVector(column.getDataVector(), start + i, i + 1f, 0);
                    }
                    column.endValue(row, row);
                })
                .maxRowsPerFile(2)
                .execute()
                .close();
        float[] matrix = {1, 1, 4, 0};

        assertThat(be.rows(hits(nearest("m", matrix, 9, "l2")))).containsExactly("4|1", "3|2", "2|5", "1|10");
        assertThat(be.rows(
                        hits(nearest("m", matrix, 2, "l2").setFilter("id < 4").setPrefilter(false))))
                .containsExactly("3|2");
        assertThat(be.rows(hits(nearest("m", new float[] {0, 1, 2, 0}, 1, "cosine"))))
                .containsExactly("1|1");
    }

    @Test
    void aSearchGivesAsManyHitsAsItsLimitAllows() {
        Tables.writer(table, List.of(Tables.vectors("u", new ArrowType.Int(8, false), 1)), 1_000_001, (root, row) -> {
                    FixedSizeListVector lists = (FixedSizeListVector) root.getVector(0);
                    lists.setNotNull(row);
                    ((BaseIntVector) lists.getDataVector()).setWithPossibleTruncate(row, row);
                })
                .execute()
                .close();
        TScanRequest count = be.select(table).setCount_only(true);

        assertThat(be.rows(count.setSearch(nearest("u", new float[] {0}, 1_000_000, "hamming"))))
                .containsExactly("1000000");
        assertStatus(
                be.open(count.setSearch(nearest("u", new float[] {0}, 1_000_001, "hamming")))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "more than 1000000");
    }

    @Test
    void aSearchThatLanceCouldNotSurviveIsRefused() {
        writeLine();
        Map.of(
                        "dimension 2", nearest("v", new float[] {1}, 1, "l2"),
                        "cannot be searched", nearest("id", ORIGIN, 1, "l2"),
                        "finite", nearest("v", new float[] {Float.NaN, 0}, 1, "l2"),
                        "uint8", nearest("v", ORIGIN, 1, "hamming"),
                        "zero", nearest("v", ORIGIN, 1, "cosine"),
                        "top_k", nearest("v", ORIGIN, 0, "l2"),
                        "nprobes", nearest("v", ORIGIN, 1, "l2").setNprobes(0))
                .forEach((complaint, search) ->
                        assertStatus(be.open(hits(search)).getStatus(), TStatusCode.INVALID_ARGUMENT, complaint));
    }
}
