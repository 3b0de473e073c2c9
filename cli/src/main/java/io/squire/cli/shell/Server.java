package io.squire.cli.shell;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.squire.common.Messages;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** Where to connect, and as whom. The database may be empty. */
public record Server(String host, int port, Login login, String database) {
    private static final int CONNECT_TIMEOUT_MS = 10_000;

    public Connection connect() throws IOException {
        if (!host.matches("[\\w.:-]+") || port < 1 || port > 65_535) {
            throw new IOException("'" + host + "' and " + port + " are not a host and a port; check --host and --port");
        }
        Properties options = new Properties();
        login.addTo(options);
        if (!database.isEmpty()) {
            options.setProperty("database", database);
        }

        options.setProperty("tinyInt1isBit", "false");
        options.setProperty("allowLocalInfile", "false");
        options.setProperty("connectTimeout", String.valueOf(CONNECT_TIMEOUT_MS));
        HostAndPort address = HostAndPort.fromParts(host, port);
        try {
            return DriverManager.getConnection("jdbc:mariadb://" + address + "/", options);
        } catch (SQLException e) {
            throw new IOException(
                    e.getErrorCode() > 0
                            ? describe(e)
                            : "cannot connect to " + address + " (" + Messages.of(Throwables.getRootCause(e))
                                    + "); start a cluster with 'squire local', or check --host, --port and --ssl-mode",
                    e);
        }
    }

    /** For side connections, which must work even if the database is gone. */
    Server anywhere() {
        return new Server(host, port, login, "");
    }

    static String describe(SQLException error) {
        return "ERROR " + error.getErrorCode() + " (" + error.getSQLState() + "): "
                + Messages.of(error).replaceFirst("^\\(conn=\\d+\\) ", "");
    }
}
