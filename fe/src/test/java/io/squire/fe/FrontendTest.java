package io.squire.fe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FrontendTest {
    @TempDir
    Path dir;

    @Test
    void aFrontendWithoutBackendsServesDriversAndHealthChecks() throws Exception {
        try (Frontend frontend = start("first", 0)) {
            for (String driver : List.of("mysql", "mariadb")) {
                checkDriver("jdbc:" + driver + "://127.0.0.1:" + frontend.queryPort() + "/?user=root");
            }
            HttpURLConnection health = get(frontend, "/api/health");
            assertThat(new String(health.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .contains("\"status\":\"OK\"", "\"online_backend_num\":0");
            assertThat(get(frontend, "/api/ready").getResponseCode()).isEqualTo(503);
            assertThat(new String(get(frontend, "/metrics").getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .contains(
                            "squire_statements_seconds_count{error=\"1046\",kind=\"ShowTables\"} 2",
                            "squire_fences 0.0");
            assertThat(get(frontend, "/api/healthy").getResponseCode()).isEqualTo(404);

            assertThatThrownBy(() -> start("second", frontend.queryPort()))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("port " + frontend.queryPort(), "query_port");
        }
    }

    private static void checkDriver(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            connection.rollback();
            ResultSet row = statement.executeQuery(
                    "SELECT @@autocommit, @@session.transaction_isolation, database(), @@query_timeout");
            assertThat(row.next()).isTrue();
            assertThat(Arrays.asList(row.getObject(1), row.getObject(2), row.getObject(3), row.getObject(4)))
                    .containsExactly(0L, "READ-COMMITTED", null, 3600L);
            assertThatThrownBy(() -> statement.execute("SHOW TABLES")).hasMessageContaining("CREATE CATALOG");
        }
    }

    private static HttpURLConnection get(Frontend frontend, String path) throws IOException {
        return (HttpURLConnection) URI.create("http://127.0.0.1:" + frontend.httpPort() + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
    }

    private Frontend start(String name, int queryPort) throws IOException {
        return TestFrontend.start(
                dir.resolve(name), Clock.systemUTC(), Map.of("query_port", String.valueOf(queryPort)));
    }
}
