package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a table name and a connection on one cluster with default settings, which the whole run shares. */
abstract class SharedClusterTest {
    static final int REJECTED = 5108;

    Cluster cluster;
    Sql sql;
    String table;
    Path dataset;
    Jobs jobs;

    @RegisterExtension
    final BeforeEachCallback join = context -> {
        Shared shared = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(
                        List.of(Shared.class, killsNodes()), key -> new Shared(killsNodes()), Shared.class);
        cluster = shared.cluster;
        table = "t" + shared.tables.incrementAndGet();
        dataset = cluster.dataset(table);
        jobs = new Jobs(cluster, table);
        reconnect();
    };

    /** Such tests share another cluster, whose nodes are child processes. */
    boolean killsNodes() {
        return false;
    }

    @AfterEach
    void disconnect() throws SQLException {
        sql.close();
    }

    void reconnect() throws SQLException {
        if (sql != null) {
            sql.abort();
        }
        cluster.awaitHealthy();
        sql = cluster.connect();
    }

    String btree(String verb) {
        return verb + " INDEX i ON " + table + " (x) USING BTREE";
    }

    List<String> ids(String condition) throws SQLException {
        return sql.column("id", "SELECT id FROM " + table + " WHERE " + condition + " ORDER BY id");
    }

    static void assertRejected(Answer answer) {
        assertThat(answer.code()).as(answer.message()).isEqualTo(REJECTED);
    }

    static void assertSucceeded(Answer answer) {
        assertThat(answer.code()).as(answer.message()).isEqualTo(Answer.OK);
    }

    static final class Shared implements AutoCloseable {
        private final Path root;
        private final Cluster cluster;
        private final AtomicInteger tables = new AtomicInteger();

        Shared(boolean processes) {
            try {
                root = Files.createTempDirectory("squire-e2e");
                cluster = processes
                        ? Cluster.start(root, options -> options.fe("heartbeat_timeout_second", "4"))
                        : Cluster.inProcess(root);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() throws IOException {
            cluster.close();
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
