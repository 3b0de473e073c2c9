package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExplainAnalyzeTest extends SharedClusterTest {
    @BeforeEach
    void createTable() throws IOException {
        Table.items().create(dataset, 600);
    }

    @Test
    void plainScans() throws SQLException {
        assertThat(steps("SELECT title FROM %s WHERE id < 7"))
                .containsExactly("-> Read: rows=7, source=scan", "Result: rows=7");
        assertThat(steps("SELECT count(*) FROM %s"))
                .containsExactly("-> Count: rows=600, source=metadata", "Result: rows=1");
        assertThat(steps("SELECT 1")).containsExactly("Result: rows=1");

        sql.run("CREATE INDEX i ON " + table + " (id) USING BTREE");
        assertThat(steps("SELECT title FROM %s WHERE id < 7 ORDER BY title"))
                .containsExactly("-> Read: rows=7, source=index", "Result: rows=7");
    }

    @Test
    void searches() throws SQLException {
        String vector = "SELECT id FROM vector_search('table'='%s', 'top_k'='3', 'query_vector'='"
                + Arrays.toString(Column.vectorAt(7, Table.ITEMS_DIMENSION)) + "'";
        assertThat(steps(vector + ", 'filter'='id < 50')"))
                .containsExactly(
                        "-> Filter: rows=50, source=scan",
                        "-> Search: rows=3, source=scan",
                        "-> Fetch: rows=3, source=scan",
                        "Result: rows=3");
        assertThat(steps(vector + ", 'filter'='reverse(id) = ''21''')")).startsWith("-> Filter: rows=1, source=engine");

        sql.run("CREATE INDEX i ON " + table + " (title) USING INVERTED");
        String text = "SELECT id FROM full_text_search('table'='%s', 'query'='widget', 'top_k'='4')";
        assertThat(steps(text)).contains("-> Search: rows=4, source=index");
        assertThat(steps("SELECT category, count(*) FROM %s WHERE MATCH (title) AGAINST ('widget') GROUP BY 1"))
                .startsWith("-> Search: rows=600, source=index")
                .anyMatch(line -> line.matches("-> Facet: rows=\\d\\d?,.*"));
        sql.run("WARM UP INDEX i ON " + table);
        assertThat(steps(text)).contains("-> Search: rows=4, source=resident");
    }

    @Test
    void engineQueries() throws SQLException {
        assertThat(
                        steps(
                                "SELECT a.id %% 4, count(*) FROM %1$s a JOIN %1$s b ON a.id = b.id + 1 WHERE b.id < 20 GROUP BY 1"))
                .contains(
                        "-> Read: rows=600, source=scan",
                        "-> Read: rows=20, source=scan",
                        "HASH_JOIN (INNER): rows=20, source=engine",
                        "HASH_GROUP_BY: rows=4, source=engine")
                .endsWith("Result: rows=4");
    }

    @Test
    void aJoinThatSearchesForEachRow() throws SQLException {
        assertThat(
                        steps(
                                "SELECT s.id FROM %1$s q, LATERAL vector_search('table'='%1$s', 'query_vector'=q.embedding, 'top_k'='2') s WHERE q.id < 5"))
                .contains("-> Read: rows=5, source=scan", "-> Search: rows=10, source=scan")
                .endsWith("Result: rows=10");
    }

    /** The measured lines, without their times. */
    private List<String> steps(String query) throws SQLException {
        List<String> lines = sql.column("Explain String", "EXPLAIN ANALYZE " + query.formatted(table));
        assertThat(lines).last().asString().matches("Total.*: elapsed=\\d+\\.\\d{3} ms");
        return lines.stream()
                .filter(line -> line.matches(".*(, time=\\d+\\.\\d{3} ms, source=|Result: ).*"))
                .map(line -> line.replaceFirst(", (time|elapsed)=\\S+ ms", "").strip())
                .toList();
    }
}
