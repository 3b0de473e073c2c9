package io.squire.cli.local;

import io.squire.common.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** The statements that a launcher sends to its own cluster. */
final class Admin {
    private static final int ACCESS_DENIED = 1045;

    private final String url;

    Admin(int port) {
        this.url = "jdbc:mariadb://%s:%d/?sslMode=disable&connectTimeout=10000&socketTimeout=90000"
                .formatted(LocalCluster.HOST, port);
    }

    /** Makes a folder absolute, since nodes have a working directory of their own. */
    static String checkedWarehouse(String location) throws ClusterException {
        if (location.contains("://")) {
            return location;
        }
        Path folder = Path.of(location).toAbsolutePath().normalize();
        if (location.isBlank() || !Files.isDirectory(folder)) {
            throw new ClusterException("the warehouse '" + location
                    + "' is not a folder; give --warehouse the folder that holds your *.lance datasets");
        }
        if (Files.isDirectory(folder.resolve("_versions"))) {
            throw new ClusterException("'" + location + "' is a dataset; give --warehouse the folder that holds it, "
                    + folder.getParent());
        }
        return folder.toString();
    }

    /** Creates the catalog, or moves the one that an earlier start left. False if root's password is in the way. */
    boolean useWarehouse(String location) throws ClusterException {
        String warehouse = "'warehouse'='" + location.replace("\\", "\\\\").replace("'", "''") + "'";
        try (Connection connection =
                        DriverManager.getConnection(url, "root", System.getenv().getOrDefault("MYSQL_PWD", ""));
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute("CREATE CATALOG IF NOT EXISTS " + LocalCluster.CATALOG + " PROPERTIES ('type'='lance', "
                    + warehouse + ")");
            statement.execute("ALTER CATALOG " + LocalCluster.CATALOG + " SET PROPERTIES (" + warehouse + ")");
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() == ACCESS_DENIED) {
                return false;
            }
            throw new ClusterException(
                    "cannot point the catalog '%s' at the warehouse: %s. Without --warehouse the cluster starts with its catalogs as they are"
                            .formatted(LocalCluster.CATALOG, Messages.of(e).replaceFirst("^\\(conn=\\d+\\) ", "")),
                    e);
        }
    }
}
