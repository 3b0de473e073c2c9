package io.squire.regression.e2e;

import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a user of its own, who may read and write the test's table, by SQL and with an API key. */
abstract class TenantTest extends SharedClusterTest {
    static final int ROWS = 2000;

    String user;
    Sql tenant;
    String key;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @BeforeEach
    void createTenant() throws IOException, SQLException {
        Table.of(Column.bigint("id", row -> row), Column.text("s", row -> "s" + row))
                .create(dataset, ROWS);
        user = "tenant_" + table;
        sql.run("CREATE USER " + user);
        sql.run("GRANT SELECT, LOAD ON " + table + " TO " + user);
        key = sql.row("CREATE API KEY " + user + " FOR " + user).get("ApiKey");
        tenant = cluster.connect(user, "");
    }

    @AfterEach
    void dropTenant() throws SQLException {
        tenant.close();
        sql.run("DROP USER IF EXISTS " + user);
    }

    /** A query that runs for hours. */
    String endless() {
        return "SELECT sum(a.id * b.id + c.id * d.id) FROM %1$s a, %1$s b, %1$s c, %1$s d".formatted(table);
    }

    HttpResponse<String> post(String route, String json) throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(URI.create(cluster.console()).resolve("/v1/table/" + table + "/" + route + "/"))
                        .header("x-api-key", key)
                        .header("x-lancedb-database", "lance")
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
