package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What drivers and their users send, beyond the manual's own spellings. */
class DriverHabitsTest extends SharedClusterTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        SELECT 'a' "b" 'c''' AS n                               | abc'
        SELECT _utf8mb4'é' AS n                                  | é
        SELECT '😀' /*!50000 'a' */ /*!99999 'b' */ /* 'c' */ AS n | 😀a
        SELECT count(*) n FROM {t} /*!50000 WHERE id = 1 */      | 1
        SELECT count(*) n FROM {t} /*! WHERE id < 3*/            | 3
        SELECT concat(hex(x'00ff'), hex(0xf), hex(_binary'a\\0')) n | 00FF0F6100
        SELECT @@default_storage_engine n, @@socket              | Lance
        SELECT ID n FROM information_schema.collations LIMIT 1   | 45
        """)
    void aStatementMeansWhatItDoesInMySql(String statement, String value) throws Exception {
        Table.numbers().create(dataset, 10);
        assertThat(sql.row(statement.replace("{t}", table)).get("n")).isEqualTo(value);
    }

    @Test
    void aSessionOpensAsSqlxOpensIt() throws SQLException {
        sql.run(
                "SET sql_mode=(SELECT CONCAT(@@sql_mode, ',PIPES_AS_CONCAT')),time_zone='+00:00',NAMES utf8mb4 COLLATE utf8mb4_unicode_ci;");
        assertThat(sql.row("SELECT @@sql_mode m").get("m")).isEqualTo("STRICT_TRANS_TABLES,PIPES_AS_CONCAT");
        assertThat(sql.column("Collation", "SHOW COLLATION WHERE Charset = 'utf8mb4'"))
                .contains("utf8mb4_bin")
                .hasSize(2);
    }

    @Test
    void aListHasFiftyThousandValues() throws Exception {
        Table.numbers().create(dataset, 10);
        assertThat(ids(IntStream.range(8, 50_008)
                        .mapToObj(String::valueOf)
                        .collect(Collectors.joining(",", "id IN (", ")"))))
                .containsExactly("8", "9");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPreparedQueryKnowsItsColumnsAndTakesBytes(boolean onTheServer) throws Exception {
        Table.numbers().with(Column.vector("v", 2)).create(dataset, 10);
        try (Connection connection = DriverManager.getConnection(
                        "jdbc:mysql://127.0.0.1:%d/?sslMode=DISABLED&useServerPrepStmts=%s"
                                .formatted(cluster.port(), onTheServer),
                        "root",
                        "");
                PreparedStatement bytes = connection.prepareStatement("SELECT hex(?)")) {
            bytes.setBytes(1, new byte[] {0, -1, '\''});
            ResultSet row = bytes.executeQuery();
            assertThat(row.next() ? row.getString(1) : "").isEqualTo("00FF27");
            for (String query : onTheServer
                    ? List.of(
                            "SELECT id, _distance AS d FROM vector_search('table'='%s', 'query_vector'=?, 'top_k'=?)",
                            "SELECT id, v <-> [1, 2] AS d FROM %s WHERE x > ? ORDER BY v <-> ? LIMIT ?",
                            "SELECT id, sum(x) d FROM %s WHERE x > ? GROUP BY 1")
                    : List.<String>of()) {
                try (PreparedStatement statement = connection.prepareStatement(query.formatted(table))) {
                    assertThat(statement.getMetaData()).as(query).isNotNull();
                    assertThat(statement.getMetaData().getColumnType(1)).isEqualTo(Types.BIGINT);
                    assertThat(statement.getMetaData().getColumnLabel(2)).isEqualTo("d");
                }
            }
        }
    }
}
