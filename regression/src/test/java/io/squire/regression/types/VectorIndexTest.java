package io.squire.regression.types;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.regression.cluster.Answer;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** Vector indexes as a user defines them. */
class VectorIndexTest extends IndexTypeTest {
    @ParameterizedTest
    @ValueSource(strings = {"IVF_FLAT", "IVF_SQ", "IVF_PQ", "IVF_RQ", "IVF_HNSW_SQ", "IVF_HNSW_PQ"})
    void aTypeNeedsNoOtherPropertyAndServesSearches(String type) throws Exception {
        Table.of(Column.bigint("id", row -> row), Column.vector("v", 16)).create(cluster.dataset(type), 600);
        String definition = " i ON " + type + " (v) USING ANN PROPERTIES ('index_type'='" + type + "')";
        String search =
                "SELECT id FROM vector_search('table'='lance.default.%s', 'column'='v', 'query_vector'='%s', 'top_k'='1', 'refine_factor'='50', 'ef'='100')"
                        .formatted(type, Arrays.toString(Column.vectorAt(42, 16)));

        sql.run("CREATE INDEX" + definition);
        sql.run("CREATE INDEX IF NOT EXISTS" + definition);

        assertThat(Datasets.version(cluster.dataset(type))).isEqualTo(2);
        assertThat(sql.column("Index_type", "SHOW INDEX FROM " + type)).containsExactly(type);
        assertThat(sql.rows("EXPLAIN " + search).toString()).contains("index=i");
        assertThat(sql.column("id", search)).containsExactly("42");
    }

    @ParameterizedTest
    @CsvSource({"100, 100, squire", "0, 0, squire", "1000, 100, squire", "1000, 100, lance"})
    void tooFewVectorsForACodebookAreCountedAndTheAdviceWorks(int rows, int usable, String trainer) throws Exception {
        String table = "few_" + rows + trainer;
        Column vectors = Column.vector("v", 8).nullable();
        Table.of(new Column(vectors.field(), row -> row < usable ? Column.vectorAt(row, 8) : null))
                .create(cluster.dataset(table), rows);
        String create = "CREATE INDEX i ON %s (v) USING ANN PROPERTIES ('trainer'='%s', 'num_partitions'='1', "
                .formatted(table, trainer);

        Answer refusal = sql.attempt(create + "'index_type'='IVF_PQ', 'num_sub_vectors'='2')");

        // Admission knows the rows, but only a job learns how many hold a usable vector.
        assertThat(refusal.code()).isEqualTo(rows == usable ? 5100 : 5108);
        assertThat(refusal.message()).contains("at least 256", "only " + usable + " are usable", "IVF_FLAT");
        assertThat(Datasets.indexDirectories(cluster.dataset(table))).isEmpty();
        assertThat(sql.attempt(create + "'index_type'='IVF_FLAT')").code()).isEqualTo(usable == 0 ? 5100 : Answer.OK);
    }

    @Test
    void aPropertyCountsInAnyCaseAndAMisspeltOneIsRefused() throws Exception {
        Table.of(Column.vector("v", 8)).create(cluster.dataset("spelt"), 2000);

        sql.run("CREATE INDEX i ON spelt (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'NUM_PARTITIONS'='4')");
        Answer refusal = sql.attempt(
                "CREATE INDEX j ON spelt (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitons'='4')");

        try (Dataset dataset = Datasets.open(cluster.dataset("spelt"))) {
            assertThat(new ObjectMapper()
                            .valueToTree(dataset.getIndexStatistics("i"))
                            .at("/indices/0/num_partitions")
                            .asInt())
                    .isEqualTo(4);
        }
        assertThat(refusal.code()).isEqualTo(5100);
        assertThat(refusal.message()).contains("'num_partitons'", "did you mean 'num_partitions'");
    }

    @Test
    void aTypeWithUselessRecallDoesNotDisplaceAGoodIndex() throws Exception {
        Table.of(Column.vector("v", 8)).create(cluster.dataset("dots"), 600);
        String create = "CREATE OR REPLACE INDEX i ON dots (v) USING ANN PROPERTIES ('metric'='dot', 'index_type'=";
        sql.run(create + "'IVF_FLAT')");

        Answer refusal = sql.attempt(create + "'IVF_SQ')");

        assertThat(refusal.code()).isEqualTo(5100);
        assertThat(refusal.message()).contains("misses most true neighbours");
        assertThat(sql.column("Index_type", "SHOW INDEX FROM dots")).containsExactly("IVF_FLAT");
    }
}
