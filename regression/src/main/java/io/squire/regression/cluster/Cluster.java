package io.squire.regression.cluster;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalNode;
import io.squire.cli.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Real processes over a scratch warehouse, which is the catalog {@code lance}, with debug points switched on. */
public final class Cluster implements AutoCloseable {
    private final Path root;
    private final LocalOptions options;
    private final ExecutorService clients = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("client-%d")
            .build());
    private LocalCluster nodes;

    private Cluster(Path root, LocalOptions options) throws IOException {
        this.root = root;
        this.options = options;
        this.nodes = LocalCluster.start(options);
    }

    public static Cluster start(Path root) throws IOException {
        return start(root, options -> {});
    }

    /** Starts in {@code root}; datasets that are already in its folder {@code warehouse} become tables. */
    public static Cluster start(Path root, Consumer<LocalOptions> adjust) throws IOException {
        String points =
                Files.createDirectories(root.resolve("points")).toAbsolutePath().toString();
        LocalOptions options = LocalOptions.in(root.resolve("cluster"))
                .warehouse(Files.createDirectories(root.resolve("warehouse")).toString())
                .jvm(QuickJvm.options())
                // Or a test could not tell which path its search takes.
                .be("resident_after_searches", "0")
                .fe("debug_point_dir", points)
                .be("debug_point_dir", points);
        adjust.accept(options);
        return new Cluster(root, options);
    }

    public int port() {
        return nodes.queryPort();
    }

    public String console() {
        return nodes.console();
    }

    public Path warehouse() {
        return root.resolve("warehouse");
    }

    /** Where the table of this name is, or will be. */
    public Path dataset(String table) {
        return warehouse().resolve(table + ".lance");
    }

    public Path auditLog() {
        return root.resolve("cluster/log/fe.audit.log");
    }

    public LocalNode frontend() {
        return nodes.frontend();
    }

    public List<LocalNode> frontends() {
        return nodes.frontends();
    }

    public List<LocalNode> backends() {
        return nodes.backends();
    }

    /** A new connection, in the database {@code lance.default}. */
    public Sql connect() throws SQLException {
        Sql sql = Sql.connect(LocalCluster.HOST, port());
        try {
            sql.run("USE lance.`default`");
        } catch (SQLException e) {
            sql.close();
            throw e;
        }
        return sql;
    }

    /** A new connection of another user than root. */
    public Sql connect(String user, String password) throws SQLException {
        return Sql.connect(LocalCluster.HOST, port(), user, password);
    }

    /** Runs a statement in the background, on a connection of its own. */
    public CompletableFuture<Answer> submit(String statement) throws SQLException {
        Sql sql = connect();
        return CompletableFuture.supplyAsync(
                () -> {
                    Answer answer = sql.attempt(statement);
                    try {
                        sql.close();
                    } catch (SQLException e) {
                        // The answer stands, whatever became of the connection.
                    }
                    return answer;
                },
                clients);
    }

    public Hold hold(String step) throws IOException {
        return new Hold(root.resolve("points"), step);
    }

    /** The process of a node, once one runs. */
    public ProcessHandle running(LocalNode node) {
        return Waiting.forThe("start of " + node.name()).until(node::process, Signals::isRunning);
    }

    /** Waits until the frontend answers and sees every backend alive. */
    public void awaitHealthy() {
        Waiting.forThe("cluster to be whole")
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> {
                    try (Sql sql = connect()) {
                        return sql.column("Alive", "SHOW BACKENDS").stream().allMatch("true"::equals);
                    }
                });
    }

    /** Stops all nodes in good order and starts them again. */
    public void restart() throws IOException {
        nodes.close();
        nodes = LocalCluster.start(options);
    }

    @Override
    public void close() throws IOException {
        nodes.close();
        clients.shutdownNow();
    }
}
