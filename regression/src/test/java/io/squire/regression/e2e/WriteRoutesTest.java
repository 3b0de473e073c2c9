package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.squire.be.storage.LocalStorage;
import io.squire.regression.data.Datasets;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What LanceDB's write routes do with bodies and repeats that its client does not send by itself. */
class WriteRoutesTest extends SharedClusterTest {
    private WriteRoutes routes;

    @BeforeEach
    void create() throws SQLException {
        sql.run("CREATE TABLE " + table + " (id BIGINT, s STRING)");
        routes = WriteRoutes.of(cluster, sql, table);
    }

    @Test
    void aStreamThatIsCutAnywhereIsRefused() throws Exception {
        byte[] whole = WriteRoutes.stream("first", "second");

        for (int length = 0; length < whole.length; length += length % 8 == 0 ? 3 : 5) {
            assertThat(routes.post("insert/", "", Arrays.copyOf(whole, length)))
                    .as("%d bytes", length)
                    .startsWith("400")
                    .contains("Arrow IPC stream");
        }
        assertThat(routes.post("insert/", "", Bytes.concat(whole, whole)))
                .startsWith("400")
                .contains("more follows");

        assertNothingWritten();
        assertThat(routes.post("insert/", "", whole)).isEqualTo("200 {\"version\":2}");
    }

    @Test
    void aDamagedStreamIsRefusedOrWrittenAsItReads() throws Exception {
        byte[] whole = WriteRoutes.stream("some text");
        Random random = new Random(1);
        int written = 0;

        for (int trial = 0; trial < 200; trial++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            String answer = routes.post("insert/", "", damaged);
            assertThat(answer).as("trial %d", trial).matches("(200|400) .*");
            written += answer.startsWith("200") ? 1 : 0;
        }

        assertThat(written).isBetween(1, 199);
        // A flipped bit can change a value, but it makes no row up.
        assertThat(sql.row("SELECT count(*) AS n FROM " + table).number("n")).isEqualTo(written);
    }

    @Test
    void textThatIsNotUtf8AndColumnsThatDoNotFitAreRefused() throws Exception {
        byte[] stream = WriteRoutes.stream("marker");
        stream[Bytes.indexOf(stream, "marker".getBytes(UTF_8))] = (byte) 0xff;
        assertThat(routes.post("insert/", "", stream)).startsWith("400").contains("UTF-8");
        assertNothingWritten();

        sql.run("ALTER TABLE " + table + " MODIFY COLUMN s INT");
        assertThat(routes.post("insert/", "", WriteRoutes.stream("1", "secret")))
                .startsWith("400")
                .contains("Row 2 does not fit column s")
                .doesNotContain("secret");
        sql.run("ALTER TABLE " + table + " RENAME COLUMN s TO other");
        assertThat(routes.post("insert/", "", WriteRoutes.stream("1")))
                .startsWith("400")
                .contains("no column 's'");
        assertThat(ids("true")).isEmpty();
    }

    @Test
    void anOversizedBodyIsRefusedBeforeItIsSentAndOneThatBreaksOffWritesNothing() throws Exception {
        assertThat(statusAfterPart(9L << 30, new byte[0], false)).contains("413");
        byte[] large = WriteRoutes.stream("x".repeat(6 << 20));
        assertThat(statusAfterPart(large.length + 1, large, true)).doesNotContain("200");
        assertNothingWritten();

        assertThat(routes.post("insert/", "", large)).startsWith("200");
        assertThat(sql.row("SELECT length(s) AS n FROM " + table).number("n")).isEqualTo(6 << 20);
    }

    @Test
    void aRepeatedRequestRunsOnceAndGetsTheFirstAnswer() throws Exception {
        sql.run("INSERT INTO " + table + " VALUES (1, 'a')");

        String first = routes.increment("r1");

        assertThat(routes.increment("r1")).isEqualTo(first).contains("\"rows_updated\":1");
        assertThat(ids("true")).containsExactly("2");
        assertThat(routes.increment("r2")).isNotEqualTo(first);
        assertThat(routes.post("delete/", "r2", "{\"predicate\": \"id = 3\"}".getBytes(UTF_8)))
                .contains("\"num_deleted_rows\":1");
    }

    @Test
    void whatSquireLacksIsRefusedByName() throws Exception {
        assertThat(routes.post("query/", "", "{\"use_lsm\": true}".getBytes(UTF_8)))
                .startsWith("406")
                .contains("MemWAL");
        assertThat(routes.post("add_columns/", "", "{\"new_columns\": [{\"name\": \"c\"}]}".getBytes(UTF_8)))
                .startsWith("406")
                .contains("computed later");
        assertNothingWritten();
    }

    private String statusAfterPart(long length, byte[] part, boolean hangUp) throws IOException {
        URI address = URI.create(cluster.console());
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.getOutputStream()
                    .write(
                            "POST /v1/table/%s/insert/ HTTP/1.1\r\nHost: x\r\nx-api-key: %s\r\nx-lancedb-database: lance\r\nContent-Length: %d\r\n\r\n"
                                    .formatted(table, routes.key(), length)
                                    .getBytes(UTF_8));
            socket.getOutputStream().write(part);
            if (hangUp) {
                socket.shutdownOutput();
            }
            return new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8);
        }
    }

    private void assertNothingWritten() throws IOException {
        assertThat(Datasets.version(dataset)).isEqualTo(1);
        assertThat(new LocalStorage(dataset).list("data")).isEmpty();
    }
}
