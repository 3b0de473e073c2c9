package io.squire.regression.types;

import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Gives each subclass a cluster of its own, and one connection to it. */
abstract class IndexTypeTest {
    static Cluster cluster;
    static Sql sql;

    @BeforeAll
    static void start(@TempDir Path dir) throws IOException, SQLException {
        cluster = Cluster.inProcess(dir);
        sql = cluster.connect();
    }

    @AfterAll
    static void stop() throws IOException, SQLException {
        sql.close();
        cluster.close();
    }
}
