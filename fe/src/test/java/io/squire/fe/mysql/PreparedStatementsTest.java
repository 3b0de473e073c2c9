package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Strings;
import io.squire.fe.result.Column;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PreparedStatementsTest {
    private static final String ON_SERVER = "useServerPrepStmts=true&emulateUnsupportedPstmts=false";

    private final EchoServer server = new EchoServer(ServerLimits.of(4, 4 << 20), Tls.OFF, EchoServer.ANYONE);

    PreparedStatementsTest() throws IOException {}

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource({"mysql,", "mysql, &useCursorFetch=true&defaultFetchSize=1", "mariadb,"})
    void everyTypeReadsTheSameInBinaryAsInText(String driver, String options) throws SQLException {
        try (Connection connection = server.connect(driver, ON_SERVER + Strings.nullToEmpty(options));
                Connection plain = server.connect(driver, "");
                Statement text = plain.createStatement();
                PreparedStatement binary = connection.prepareStatement("select types")) {
            assertThat(cells(binary.executeQuery()))
                    .hasSize(2 * Column.Type.values().length)
                    .containsExactlyElementsOf(cells(text.executeQuery("select types")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void parametersArriveAsTheyWereBound(String driver) throws SQLException {
        String large = "ü".repeat(3_000_000);
        try (Connection connection = server.connect(driver, ON_SERVER);
                PreparedStatement statement = connection.prepareStatement("select ?" + ",?".repeat(10))) {
            for (int round = 0; round < 2; round++) {
                statement.setLong(1, Long.MIN_VALUE + round);
                statement.setByte(2, (byte) -1);
                statement.setFloat(3, 0.1f);
                statement.setDouble(4, 100);
                statement.setBigDecimal(5, new BigDecimal("-1.50"));
                statement.setString(6, "it's \\ \"so\"");
                statement.setObject(7, LocalDate.of(2024, 2, 29));
                statement.setObject(8, LocalDateTime.of(2024, 2, 29, 1, 2, 3, 4000));
                statement.setObject(9, null);
                statement.setObject(10, LocalTime.of(23, 5, 6));
                statement.setCharacterStream(11, new StringReader(large));
                List<Object> cells = cells(statement.executeQuery());
                assertThat(large.equals(cells.remove(10))).isTrue();
                assertThat(cells)
                        .containsExactly(
                                "number " + (Long.MIN_VALUE + round),
                                "number -1",
                                "number 0.1",
                                "number 100",
                                "number -1.50",
                                "it's \\ \"so\"",
                                "2024-02-29",
                                "2024-02-29 01:02:03.000004",
                                null,
                                "23:05:06");
            }
            statement.setString(11, "");
            statement.setBytes(6, new byte[] {(byte) 0xff});
            ResultSet bytes = statement.executeQuery();
            assertThat(bytes.next() ? bytes.getString(6) : "").isEqualTo("bytes ff");
        }
    }

    @Test
    void eofPacketsEndTheColumnsAndTheRows() throws IOException {
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            client.command(0x16, "select ?");
            assertThat(client.read()).isEqualTo("\0\1\0\0\0\0\0\1\0\0\0\0");
            assertThat(client.read()).contains("?");
            assertThat(client.read()).startsWith("\u00fe");
            // One unsigned TINY of 255.
            client.command(0x17, "\1\0\0\0\0\1\0\0\0\0\1\1\u0080\u00ff");
            assertThat(client.read() + client.read()).startsWith("\1\3def");
            assertThat(client.read()).startsWith("\u00fe");
            assertThat(client.read()).isEqualTo("\0\0\12number 255");
            assertThat(client.read()).startsWith("\u00fe");

            client.command(0x17, "\1\0\0\0\0\1\0\0\0\0\1");
            assertThat(client.error()).isEqualTo(1210);
            client.command(0x19, "\1\0\0\0");
            client.command(0x1a, "\1\0\0\0");
            assertThat(client.error()).isEqualTo(1243);
        }
    }

    @Test
    void aConnectionHoldsABoundedNumberUntilSomeAreClosed() throws IOException {
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            for (int i = 0; i <= 1024; i++) {
                client.command(0x16, "x");
                assertThat(client.error()).isEqualTo(i < 1024 ? 0 : 1461);
            }
            client.command(0x19, "\1\0\0\0");
            client.command(0x16, "x");
            assertThat(client.error()).isZero();
        }
    }

    @Test
    void aCursorSendsRowsOnlyWhenTheyAreFetched() throws IOException {
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            String open = "\u00fe\0\0\102\0";
            String fetchOne = "\1\0\0\0\1\0\0\0";
            client.command(0x16, "echo a");
            assertThat(client.read() + client.read() + client.read() + client.read())
                    .contains("nothing");
            client.command(0x17, "\1\0\0\0\1\1\0\0\0");
            assertThat(client.read() + client.read() + client.read()).startsWith("\2\3def");
            assertThat(client.read()).isEqualTo(open);

            client.command(0x1c, fetchOne);
            assertThat(client.read()).isEqualTo("\0\10\1a");
            assertThat(client.read()).isEqualTo(open);
            client.command(0x1c, fetchOne);
            assertThat(client.read()).isEqualTo(open.replace('\102', '\u0082'));
            client.command(0x1c, fetchOne);
            assertThat(client.error()).isEqualTo(1421);
            client.command(0x1c, "\1");
            assertThat(client.error()).isEqualTo(1210);
        }
    }

    @Test
    void cursorsShareALimitedDiskAndGiveItBack() throws SQLException {
        String large = "x".repeat(3 << 20);
        String options = ON_SERVER + "&useCursorFetch=true&defaultFetchSize=1";
        try (Connection connection = server.connect("mysql", options);
                PreparedStatement echo = connection.prepareStatement("echo " + large)) {
            try (Connection other = server.connect("mysql", options)) {
                assertThatThrownBy(() -> other.prepareStatement("flood").execute())
                        .hasMessageContaining("cursor_spill_limit");
                // Executing again closes the earlier cursor.
                PreparedStatement unread = other.prepareStatement("echo " + large);
                unread.execute();
                assertThat(unread.execute()).isTrue();
                assertThatThrownBy(echo::execute).hasMessageContaining("cursor_spill_limit");
            }
            await().ignoreExceptionsInstanceOf(SQLException.class)
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> echo.execute() && cells(echo.getResultSet()).equals(Arrays.asList(large, null)));
        }
    }

    @Test
    void aConnectionHoldsABoundedNumberOfCursors() throws SQLException {
        try (Connection connection = server.connect("mysql", ON_SERVER + "&useCursorFetch=true&defaultFetchSize=1")) {
            PreparedStatement first = connection.prepareStatement("echo first");
            first.execute();
            for (int i = 1; i < 256; i++) {
                connection.prepareStatement("echo " + i).execute();
            }
            PreparedStatement last = connection.prepareStatement("echo last");
            assertThatThrownBy(last::execute).hasMessageContaining("256 open cursors");
            first.close();
            last.execute();
            assertThat(cells(last.getResultSet())).containsExactly("last", null);
        }
    }

    private static List<Object> cells(ResultSet result) throws SQLException {
        List<Object> cells = new ArrayList<>();
        while (result.next()) {
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                cells.add(
                        result.getMetaData().getColumnLabel(i).equals("BLOB")
                                ? Arrays.toString(result.getBytes(i))
                                : result.getObject(i));
            }
        }
        return cells;
    }
}
