package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Table;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The drivers answer these with long queries of their own on information_schema, most of which need the engine. */
class DriverMetadataTest extends SharedClusterTest {
    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void aSchemaBrowserSeesTablesColumnsAndIndexes(String driver) throws Exception {
        Table.items().create(dataset, 10);
        sql.run("REFRESH CATALOG lance");
        sql.run("CREATE INDEX i ON " + table + " (price) USING BTREE");
        String url = "jdbc:%s://127.0.0.1:%d/lance.default?user=root&useInformationSchema=true"
                .formatted(driver, cluster.port());
        try (Connection connection = DriverManager.getConnection(url)) {
            DatabaseMetaData about = connection.getMetaData();
            String database = connection.getCatalog();
            assertThat(rows(
                            about.getTables(database, null, table, new String[] {"TABLE", "VIEW"}),
                            "TABLE_NAME",
                            "TABLE_TYPE"))
                    .containsExactly(table + " TABLE");
            assertThat(rows(
                            about.getColumns(database, null, table, "%e"),
                            "COLUMN_NAME",
                            "TYPE_NAME",
                            "NULLABLE",
                            "ORDINAL_POSITION"))
                    .containsExactly("price DOUBLE 0 3", "title TEXT 0 4", "note TEXT 1 5");
            assertThat(rows(about.getIndexInfo(database, null, table, false, true), "INDEX_NAME", "COLUMN_NAME"))
                    .containsExactly("i price");
            assertThat(rows(about.getTableTypes(), "TABLE_TYPE")).contains("TABLE");
            assertThat(List.of(
                            about.getPrimaryKeys(database, null, table),
                            about.getBestRowIdentifier(database, null, table, 0, true),
                            about.getVersionColumns(database, null, table),
                            about.getCrossReference(database, null, table, database, null, table),
                            about.getProcedures(database, null, "%")))
                    .allSatisfy(result -> assertThat(result.next()).isFalse());
        }
    }

    private static List<String> rows(ResultSet result, String... labels) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            List<String> cells = new ArrayList<>();
            for (String label : labels) {
                cells.add(result.getString(label));
            }
            rows.add(String.join(" ", cells));
        }
        return rows;
    }
}
