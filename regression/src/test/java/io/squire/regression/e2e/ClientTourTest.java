package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One tour in each client, as a user with a password: connect, browse, create an index, search with parameters. */
class ClientTourTest extends SharedClusterTest {
    private static final String PASSWORD = "open sesame";
    private static final String VECTOR = Arrays.toString(Column.vectorAt(7, Table.ITEMS_DIMENSION));

    private String user;

    @BeforeEach
    void makeTableAndUser() throws Exception {
        Table.items().create(dataset, 512);
        // Or the table would be listed only after the next check of the listing.
        sql.run("REFRESH CATALOG lance");
        user = "u_" + table;
        sql.run("CREATE USER " + user + " IDENTIFIED BY '" + PASSWORD + "'");
        sql.run("GRANT SELECT_PRIV, ALTER_PRIV ON " + table + " TO " + user);
    }

    @ParameterizedTest
    @CsvSource({"mysql, true", "mysql, false", "mariadb, true"})
    void jdbc(String driver, boolean serverPrepares) throws SQLException {
        String url = "jdbc:%s://127.0.0.1:%d/lance.default?useServerPrepStmts=%s&emulateUnsupportedPstmts=false"
                .formatted(driver, cluster.port(), serverPrepares);
        try (Connection connection = DriverManager.getConnection(url, user, PASSWORD);
                Statement statement = connection.createStatement();
                PreparedStatement search = connection.prepareStatement(
                        "SELECT id FROM vector_search('table'=?, 'column'='embedding', 'query_vector'=?, 'top_k'=?) WHERE id > ? ORDER BY _distance LIMIT ?")) {
            DatabaseMetaData about = connection.getMetaData();
            String database = connection.getCatalog();
            assertThat(column(about.getCatalogs(), "TABLE_CAT")).contains("default");
            assertThat(column(about.getTables(database, null, "%", new String[] {"TABLE"}), "TABLE_NAME"))
                    .containsExactly(table);
            assertThat(column(
                            statement.executeQuery(
                                    "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_type = 'BASE TABLE'"),
                            "table_name"))
                    .containsExactly(table);
            assertThat(column(about.getColumns(database, null, table, "%"), "COLUMN_NAME"))
                    .containsExactly("id", "category", "price", "title", "note", "embedding");
            assertThat(column(about.getColumns(null, null, table, "price"), "DATA_TYPE"))
                    .containsExactly(String.valueOf(Types.DOUBLE));
            assertThat(column(about.getPrimaryKeys(database, null, table), "COLUMN_NAME"))
                    .isEmpty();

            statement.execute(
                    "CREATE INDEX i ON " + table + " (embedding) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
            assertThat(column(about.getIndexInfo(database, null, table, false, true), "INDEX_NAME"))
                    .containsExactly("i");

            for (long row : List.of(7L, 300L)) {
                search.setString(1, "lance.default." + table);
                search.setString(2, Arrays.toString(Column.vectorAt(row, Table.ITEMS_DIMENSION)));
                search.setInt(3, 5);
                search.setLong(4, -1);
                search.setInt(5, 3);
                assertThat(column(search.executeQuery(), "id")).hasSize(3).startsWith(String.valueOf(row));
            }
        }
    }

    /** Each prints the tables, the columns, the indexes and the nearest row. regression/clients/install fetches them. */
    @Tag("clients")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "bash clients/tour.sh",
                "node clients/tour.mjs",
                "clients/python/bin/python clients/tour.py",
                "clients/tour",
                "php clients/tour.php"
            })
    void otherLanguages(String command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(Splitter.on(' ').splitToList(command))
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        "PORT",
                        String.valueOf(cluster.port()),
                        "LOGIN",
                        user,
                        "MYSQL_PWD",
                        PASSWORD,
                        "TABLE",
                        table,
                        "VECTOR",
                        VECTOR));
        Process client = builder.start();
        assertThat(client.inputReader(StandardCharsets.UTF_8).lines())
                .containsExactly(table, "id category price title note embedding", "i", "7 widget 7");
        assertThat(client.waitFor()).isZero();
    }

    private static List<String> column(ResultSet result, String label) throws SQLException {
        List<String> values = new ArrayList<>();
        while (result.next()) {
            values.add(result.getString(label));
        }
        return values;
    }
}
