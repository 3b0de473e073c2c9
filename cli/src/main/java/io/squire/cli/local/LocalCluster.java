package io.squire.cli.local;

import com.google.common.io.Closer;
import io.squire.common.Messages;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** A frontend and its backends on loopback, one process each. Nodes that die are started again. Thread-safe. */
public final class LocalCluster implements Closeable {
    public static final String HOST = "127.0.0.1";
    /** The name that the warehouse gets. */
    public static final String CATALOG = "lance";

    static final int MAX_BACKENDS = 16;
    private static final Duration START_LIMIT = Duration.ofMinutes(3);

    private final ClusterDir dir;
    /** The backends, then the frontend. */
    private final List<LocalNode> nodes = new CopyOnWriteArrayList<>();

    private LocalCluster(ClusterDir dir) {
        this.dir = dir;
    }

    /** Returns once statements work. After a failure no node is left running. */
    public static LocalCluster start(LocalOptions options) throws IOException {
        if (options.backends < 1 || options.backends > MAX_BACKENDS) {
            throw new ClusterException("--backends must be from 1 to " + MAX_BACKENDS + ", but is " + options.backends);
        }
        if (options.port < 0 || options.port > 65_535) {
            throw new ClusterException("--port must be from 0 to 65535, but is " + options.port);
        }
        String warehouse = options.warehouse.isPresent() ? Admin.checkedWarehouse(options.warehouse.get()) : null;
        LocalCluster cluster = new LocalCluster(ClusterDir.lock(options.dir));
        try {
            cluster.awaitBackends(cluster.launch(options));
            if (warehouse != null && !new Admin(cluster.queryPort()).useWarehouse(warehouse)) {
                options.events.accept(
                        "root has a password, so --warehouse was not applied and the catalogs are as they were;"
                                + " put the password in MYSQL_PWD to apply it");
            }
        } catch (IOException | RuntimeException e) {
            cluster.close();
            throw e;
        }
        cluster.nodes.forEach(node -> node.supervise(options.events));
        return cluster;
    }

    public int queryPort() {
        return frontend().port();
    }

    public LocalNode frontend() {
        return nodes.get(nodes.size() - 1);
    }

    public List<LocalNode> backends() {
        return List.copyOf(nodes.subList(0, nodes.size() - 1));
    }

    /** Stops the frontend first, so that it does not take its backends for failed. */
    @Override
    public synchronized void close() throws IOException {
        // Ctrl-C reaches the nodes too, so a backend may end while the frontend is still stopping.
        nodes.forEach(LocalNode::stopRestarting);
        try (dir;
                Closer inReverse = Closer.create()) {
            nodes.forEach(node -> inReverse.register(node::stop));
        }
    }

    /** Gives the frontend's HTTP port. */
    private int launch(LocalOptions options) throws IOException {
        Leftovers.awaitGone(dir);
        Ports ports = new Ports(dir.run("ports"));
        int queryPort = options.port == 0 ? ports.pick("fe-1.query") : ports.require(options.port);
        NodeLauncher launcher = new NodeLauncher(dir, options.jvmOptions);
        for (int k = 1; k <= options.backends; k++) {
            String name = "be-" + k;
            int port = ports.pick(name);
            Map<String, String> settings = new HashMap<>(options.beSettings);
            settings.put("bind_address", HOST);
            settings.put("be_port", Integer.toString(port));
            settings.put("work_dir", name);
            nodes.add(new LocalNode(name, port, launcher.prepare("be", name, settings), dir));
        }
        Map<String, String> settings = new HashMap<>(options.feSettings);
        settings.put("bind_address", HOST);
        settings.put("query_port", Integer.toString(queryPort));
        int httpPort = ports.pick("fe-1.http");
        settings.put("http_port", Integer.toString(httpPort));
        settings.put("edit_log_port", Integer.toString(ports.pick("fe-1.edit_log")));
        settings.put("meta_dir", "fe-1");
        settings.put(
                "backends", nodes.stream().map(node -> HOST + ":" + node.port()).collect(Collectors.joining(",")));
        nodes.add(new LocalNode("fe-1", queryPort, launcher.prepare("fe", "fe-1", settings), dir));
        return httpPort;
    }

    private void awaitBackends(int httpPort) throws ClusterException {
        AtomicReference<String> obstacle = new AtomicReference<>("");
        boolean ready = Polling.until(START_LIMIT, () -> {
            for (LocalNode node : nodes) {
                node.checkStarting();
            }
            try {
                int live = Health.liveBackends(httpPort);
                obstacle.set("only " + live + " backends are alive");
                return live >= backends().size();
            } catch (IOException e) {
                obstacle.set(Messages.of(e));
                return false;
            }
        });
        if (!ready) {
            throw new ClusterException("the cluster was not ready after %d s (%s); see the logs in %s"
                    .formatted(
                            START_LIMIT.toSeconds(),
                            obstacle.get(),
                            frontend().log().getParent()));
        }
    }
}
