package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test has a catalog of its own, which is named as its table would be. */
class IndexRuleTest extends SharedClusterTest {
    private static final Table VECTORS = Table.numbers().with(Column.vector("v", 8));

    private Path folder;
    private String everywhere;

    @BeforeEach
    void createCatalog() throws Exception {
        folder = Files.createDirectory(cluster.warehouse().resolveSibling(table));
        everywhere = " ON ALL TABLES IN CATALOG " + table;
        sql.run("CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='%s')".formatted(table, folder));
        sql.run("USE " + table + ".`default`");
    }

    @AfterEach
    void dropCatalog() {
        Waiting.forThe("last job")
                .until(() -> sql.attempt("DROP CATALOG " + table).code() == Answer.OK);
    }

    @Test
    void aRuleReachesNewAndGrowingTablesAndRespectsADrop() throws Exception {
        VECTORS.create(folder.resolve("old.lance"), 600);
        OutsideWriter empty = VECTORS.create(folder.resolve("empty.lance"), 0);
        Table.numbers().create(folder.resolve("plain.lance"), 10);
        sql.run("CREATE INDEX vec" + everywhere + " (v) USING IVF_PQ PROPERTIES ('metric'='cosine')");
        awaitRule("1 1 0 1");

        sql.run("DROP INDEX vec ON old");
        empty.append(0, 600);
        VECTORS.create(folder.resolve("new.lance"), 600);
        sql.run("REFRESH CATALOG " + table);
        awaitRule("2 0 1 1");

        assertThat(sql.row("SHOW INDEX FROM `new`").get("Properties")).containsIgnoringCase("cosine");
        assertThat(sql.column(
                        "Creator", "SHOW LANCE INDEX JOBS WHERE CatalogName = '" + table + "' AND Operation != 'DROP'"))
                .containsExactly("(rule)", "(rule)", "(rule)");
        sql.run("DROP INDEX vec" + everywhere);
        assertThat(rules()).isEmpty();
        assertThat(sql.column(
                        "TABLE_NAME",
                        "SELECT TABLE_NAME FROM information_schema.lance_indexes WHERE TABLE_CATALOG = '" + table
                                + "'"))
                .containsExactlyInAnyOrder("empty", "new");
    }

    @Test
    void aRuleThatCanFitNoTableIsRefusedAtOnce() throws Exception {
        sql.run("CREATE INDEX i" + everywhere + " (x) USING BTREE");
        sql.run("CREATE INDEX IF NOT EXISTS i" + everywhere + " (x) USING BTREE");

        assertThat(sql.attempt("CREATE INDEX i" + everywhere + " (y)").message())
                .contains("CREATE OR REPLACE");
        assertThat(sql.attempt("CREATE INDEX j" + everywhere + " (x) USING HASH")
                        .message())
                .contains("BTREE");
        assertThat(sql.attempt("CREATE INDEX j" + everywhere + " (v) USING IVF_PQ PROPERTIES ('metric'='far')")
                        .message())
                .contains("cosine");
        assertThat(sql.attempt("CREATE INDEX j ON ALL TABLES IN DATABASE absent (x)")
                        .code())
                .isEqualTo(1049);
        assertThat(sql.attempt("DROP INDEX j" + everywhere).message()).contains("lance_index_rules");
        sql.run("DROP INDEX IF EXISTS j" + everywhere);
        assertThat(rules()).containsExactly("0 0 0 0");
    }

    @Test
    void aRuleNeedsAlterPrivOnItsWholeScope() throws Exception {
        sql.run("CREATE USER " + table);
        sql.run("GRANT ALTER_PRIV, SELECT_PRIV ON %s.`default`.* TO %<s".formatted(table));
        sql.run("CREATE INDEX i" + everywhere + " (x)");

        try (Sql user = cluster.connect(table, "")) {
            assertThat(user.attempt("CREATE INDEX j" + everywhere + " (y)").message())
                    .contains("ALTER_PRIV");
            assertThat(user.attempt("DROP INDEX i" + everywhere).message()).contains("ALTER_PRIV");
            user.run("CREATE INDEX j ON ALL TABLES IN DATABASE " + table + ".`default` (y)");
        }
        assertThat(rules()).hasSize(2);
    }

    @Test
    void aColumnThatIsSearchedWithoutAnIndexGetsAdvice() throws Exception {
        VECTORS.inFragmentsOf(10_000).create(folder.resolve("t.lance"), 10_000);
        String state =
                "SELECT STATUS, ADVICE FROM information_schema.lance_tables WHERE TABLE_CATALOG = '" + table + "'";
        assertThat(sql.row(state).get("STATUS")).isEqualTo("ok");

        sql.run("SELECT id FROM vector_search('table'='t', 'column'='v', 'query_vector'='[1,2,3,4,5,6,7,8]')");

        Row advised = sql.row(state);
        assertThat(advised.get("STATUS")).isEqualTo("unindexed");
        sql.run(advised.get("ADVICE"));
        assertThat(sql.row(state).get("STATUS")).isEqualTo("ok");
    }

    private void awaitRule(String counts) {
        Waiting.forThe("rule's tables").until(() -> rules(), List.of(counts)::equals);
    }

    private List<String> rules() throws SQLException {
        return sql.column(
                "counts",
                "SELECT concat_ws(' ', INDEXED_TABLES, PENDING_TABLES, DROPPED_TABLES, UNFIT_TABLES) AS counts FROM information_schema.lance_index_rules WHERE TABLE_CATALOG = '"
                        + table + "'");
    }
}
