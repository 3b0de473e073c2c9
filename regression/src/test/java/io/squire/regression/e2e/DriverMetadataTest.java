package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Table;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The drivers answer these with long queries of their own on information_schema, most of which need the engine. */
class DriverMetadataTest extends SharedClusterTest {
    @ParameterizedTest
    @CsvSource({"mysql, true", "mysql, false", "mariadb, true"})
    void aSchemaBrowserSeesTablesColumnsAndIndexes(String driver, boolean informationSchema) throws Exception {
        Table.items().create(dataset, 10);
        sql.run("REFRESH CATALOG lance");
        sql.run("CREATE INDEX i ON " + table + " (price) USING BTREE");
        try (Connection connection = connect(driver, "useInformationSchema=" + informationSchema)) {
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

    @ParameterizedTest
    @CsvSource({
        "mysql, useInformationSchema=true",
        "mysql, useInformationSchema=false&useServerPrepStmts=true",
        "mariadb, useServerPrepStmts=true"
    })
    void aPrimaryKeyAndATimestampWithAZoneAreKnownAsSuch(String driver, String options) throws Exception {
        sql.run("CREATE TABLE " + table
                + " (at TIMESTAMP(6), id BIGINT PRIMARY KEY, parts STRUCT<a: DECIMAL(5,2), b: INT>)");
        sql.run("INSERT INTO " + table + " (at, id) VALUES ('2024-02-29 23:59:58.123456+00:00', 1)");

        try (Connection connection = connect(driver, options);
                Statement statement = connection.createStatement();
                PreparedStatement query = connection.prepareStatement("SELECT at FROM " + table)) {
            DatabaseMetaData about = connection.getMetaData();
            assertThat(rows(about.getPrimaryKeys(connection.getCatalog(), null, table), "COLUMN_NAME"))
                    .containsExactly("id");
            assertThat(rows(about.getColumns(connection.getCatalog(), null, table, "%"), "DATA_TYPE"))
                    .map(Integer::valueOf)
                    .containsExactly(Types.TIMESTAMP, Types.BIGINT, Types.LONGVARCHAR);

            statement.execute("SET time_zone = '+02:00'");
            ResultSet row = query.executeQuery();
            assertThat(row.next()).isTrue();
            assertThat(row.getMetaData().getColumnTypeName(1)).isEqualTo("TIMESTAMP");
            assertThat(row.getObject(1, LocalDateTime.class)).isEqualTo("2024-03-01T01:59:58.123456");
        }
    }

    private Connection connect(String driver, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:%s://127.0.0.1:%d/lance.default?user=root&%s".formatted(driver, cluster.port(), options));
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
