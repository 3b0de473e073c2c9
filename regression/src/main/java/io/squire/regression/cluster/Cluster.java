package io.squire.regression.cluster;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalNode;
import io.squire.cli.local.LocalOptions;
import java.io.Closeable;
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

/** Real nodes over a scratch warehouse, which is the catalog {@code lance}, with debug points switched on. */
public final class Cluster implements AutoCloseable {
    private final Path root;
    private final int port;
    private final String console;
    private final Closeable nodes;
    private final ExecutorService clients = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("client-%d")
            .build());

    private Cluster(Path root, int port, String console, Closeable nodes) {
        this.root = root;
        this.port = port;
        this.console = console;
        this.nodes = nodes;
    }

    /** With its frontend and backend inside this process. Tests that kill or measure a node need {@link #start}. */
    public static Cluster inProcess(Path root) throws IOException {
        return inProcess(root, 0);
    }

    /** The same with another {@code resident_after_searches} than zero, with which nothing becomes resident by itself. */
    public static Cluster inProcess(Path root, int residentAfter) throws IOException {
        InProcessNodes nodes = new InProcessNodes(
                root.resolve("cluster"),
                Files.createDirectories(root.resolve("warehouse")).toRealPath(),
                Files.createDirectories(root.resolve("points")).toAbsolutePath(),
                residentAfter);
        return new Cluster(root, nodes.queryPort(), nodes.console(), nodes);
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
        LocalCluster nodes = LocalCluster.start(options);
        return new Cluster(root, nodes.queryPort(), nodes.console(), nodes);
    }

    public int port() {
        return port;
    }

    public String console() {
        return console;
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
        return processes().frontend();
    }

    public List<LocalNode> frontends() {
        return processes().frontends();
    }

    public List<LocalNode> backends() {
        return processes().backends();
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

    @Override
    public void close() throws IOException {
        nodes.close();
        clients.shutdownNow();
    }

    private LocalCluster processes() {
        checkState(nodes instanceof LocalCluster, "The nodes of this cluster have no processes of their own");
        return (LocalCluster) nodes;
    }
}
