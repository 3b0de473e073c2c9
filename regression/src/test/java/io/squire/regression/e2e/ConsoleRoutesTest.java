package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Closer;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a browser would not send. */
class ConsoleRoutesTest extends UpkeepTest {
    private static final String JSON = "application/json";

    @Test
    void aVisitorHasThePrivilegesOfTheMomentUntilThePasswordChanges() throws Exception {
        Table.numbers().create(dataset, 10);
        sql.run(btree("CREATE"));
        String id = jobs.latest().orElseThrow().get("JobId");
        String job = "{\"job\":" + id + "}";
        String index = "{\"catalog\":\"lance\",\"database\":\"default\",\"table\":\"" + table + "\",\"index\":\"i\"}";
        assertThat(health().get("STATUS")).isEqualTo("fresh");
        sql.run("CREATE USER " + table + " IDENTIFIED BY 'sésame'");
        String token = logIn(table, "sésame");

        assertThat(post("job", token, job)).startsWith("HTTP/1.1 404");
        assertThat(post("history", token, index)).contains("\"rows\":[]");
        sql.run("GRANT SHOW_PRIV ON " + table + " TO " + table);
        assertThat(post("job", token, job)).startsWith("HTTP/1.1 200").contains("COMMITTED +");
        assertThat(post("history", token, index)).contains("\"LAG_MS\":\"0\"");
        assertThat(post("cancel", token, job)).startsWith("HTTP/1.1 403");
        assertThat(post("backends", token, "{}")).startsWith("HTTP/1.1 403");
        sql.run("ALTER USER " + table + " IDENTIFIED BY 'other'");
        assertThat(post("job", token, job)).startsWith("HTTP/1.1 401");
    }

    @Test
    void jobsComeInPagesThatLeaveNoneOut() throws Exception {
        Table.numbers().create(dataset, 10);
        for (int i = 0; i < 53; i++) {
            sql.run(btree("CREATE OR REPLACE"));
        }
        List<String> newestFirst =
                sql.column("JobId", "SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "' ORDER BY JobId DESC");
        newestFirst.forEach(id -> Waiting.forThe("end of job " + id)
                .until(() -> sql.row("SHOW LANCE INDEX JOB " + id).get("Phase").isEmpty()));
        String token = logIn("root", "");
        // One more than a page tells the browser that there is another.
        assertThat(jobIds(token, 0)).isEqualTo(newestFirst.subList(0, 51));
        assertThat(jobIds(token, 1)).isEqualTo(newestFirst.subList(50, 53));
    }

    @Test
    void namesAndValuesWithQuotesStayText() throws Exception {
        String odd = table + "`'s";
        Table.of(Column.text("a'^2, b", row -> "word")).create(cluster.dataset(odd), 3);
        String key = "{\"catalog\":\"lance\",\"database\":\"default\",\"table\":\"" + odd + "\",";
        String token = logIn("root", "");

        assertThat(post("search", token, key + "\"column\":\"a'^2, b\",\"query\":\"word') -- \"}"))
                .contains("<mark>word</mark>", "\"total\":3");
        assertThat(post("setPolicy", token, key + "\"properties\":{\"retain\":\"0s') FORCE -- \"}}"))
                .startsWith("HTTP/1.1 400")
                .contains("Option 'retain' must be");
        assertThat(post("vacuum", token, key + "\"hours\":\"0 HOURS FORCE -- \",\"before\":9}"))
                .contains("Give the hours as a whole number");
    }

    @Test
    void aTokenIsNeededAndEndsWithItsLogout() throws Exception {
        assertThat(post("jobs", "", "{}")).startsWith("HTTP/1.1 401");
        String token = logIn("root", "");
        assertThat(post("job", token, "{\"job\":\"1; DROP\"}")).startsWith("HTTP/1.1 400");
        assertThat(post("backends", token, "{}")).startsWith("HTTP/1.1 200");
        assertThat(post("logout", token, "{}")).startsWith("HTTP/1.1 200");
        assertThat(post("backends", token, "{}")).startsWith("HTTP/1.1 401");
    }

    @Test
    void anotherSitesPageCannotLogIn() throws Exception {
        String root = "{\"user\":\"root\"}";
        assertThat(send("POST /console/api/login", "localhost", "text/plain", "", root))
                .startsWith("HTTP/1.1 400");
        assertThat(send("POST /console/api/login", "rebound.example", JSON, "", root))
                .startsWith("HTTP/1.1 401");
    }

    @Test
    void badRequestsAreRefusedWithoutAnEcho() throws Exception {
        assertThat(post("login", "", "{\"password\": hunter2"))
                .startsWith("HTTP/1.1 400")
                .doesNotContain("hunter2");
        assertThat(send("GET /console/../logback.xml", "localhost", JSON, "", ""))
                .startsWith("HTTP/1.1 404");
    }

    /** More of them than the port has threads. */
    @Test
    void requestsThatStallBeforeALoginKeepNobodyOut() throws Exception {
        try (Closer stalled = Closer.create()) {
            for (int i = 0; i < 330; i++) {
                Socket socket = stalled.register(connect());
                socket.getOutputStream()
                        .write(("POST /console/api/login HTTP/1.1\r\nHost: localhost\r\nContent-Type: " + JSON
                                        + "\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
                                .getBytes(UTF_8));
                // The server now waits for the body.
                assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 100");
            }
            assertThat(post("backends", logIn("root", ""), "{}")).startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void aFloodOfUnknownKeysLeavesFewLinesInTheAuditLog() throws Exception {
        for (int i = 0; i < 100; i++) {
            assertThat(send("GET /v1/table/", "localhost", JSON, "wrong" + i, ""))
                    .startsWith("HTTP/1.1 401");
        }
        assertThat(Files.readAllLines(cluster.auditLog()))
                .filteredOn(line -> line.contains("unknown_api_key"))
                .hasSizeBetween(1, 10);
    }

    private Socket connect() throws IOException {
        return new Socket(
                InetAddress.getLoopbackAddress(), URI.create(cluster.console()).getPort());
    }

    private List<String> jobIds(String token, int page) throws IOException {
        String reply = post(
                "jobs",
                token,
                "{\"catalog\":\"lance\",\"database\":\"default\",\"table\":\"%s\",\"show\":\"all\",\"page\":%d}"
                        .formatted(table, page));
        return new ObjectMapper().readTree(reply.substring(reply.indexOf('{'))).findValuesAsText("JobId");
    }

    private String logIn(String user, String password) throws IOException {
        String reply = post("login", "", "{\"user\":\"%s\",\"password\":\"%s\"}".formatted(user, password));
        assertThat(reply).startsWith("HTTP/1.1 200");
        return new ObjectMapper()
                .readTree(reply.substring(reply.indexOf('{')))
                .get("token")
                .asText();
    }

    private String post(String route, String token, String body) throws IOException {
        return send("POST /console/api/" + route, "localhost", JSON, token, body);
    }

    /** By hand, since the JDK's client does not let a caller choose the Host header. */
    private String send(String request, String host, String type, String token, String body) throws IOException {
        try (Socket socket = connect()) {
            socket.getOutputStream()
                    .write(String.join(
                                    "\r\n",
                                    request + " HTTP/1.1",
                                    "Host: " + host,
                                    "Connection: close",
                                    "Content-Type: " + type,
                                    "Authorization: Bearer " + token,
                                    "Content-Length: " + body.getBytes(UTF_8).length,
                                    "",
                                    body)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
