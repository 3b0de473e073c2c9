package io.squire.cli.local;

import com.google.common.io.Closer;
import io.squire.be.BeConfig;
import io.squire.be.MemoryBudget;
import io.squire.common.Messages;
import io.squire.common.secret.SecretFile;
import io.squire.fe.config.FeConfig;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Frontends and backends on loopback, one process each. Nodes that die are started again. Thread-safe. */
public final class LocalCluster implements Closeable {
    public static final String HOST = "127.0.0.1";
    /** The name that the warehouse gets. */
    public static final String CATALOG = "lance";

    static final int MAX_BACKENDS = 16;
    private static final int MAX_FRONTENDS = 9;
    private static final Duration START_LIMIT = Duration.ofMinutes(3);

    private final ClusterDir dir;
    private final PortClaims claims = new PortClaims();
    /** The backends, then the frontends. */
    private final List<LocalNode> nodes = new CopyOnWriteArrayList<>();

    private final List<Integer> httpPorts = new CopyOnWriteArrayList<>();

    private LocalCluster(ClusterDir dir) {
        this.dir = dir;
    }

    /** Returns once statements work. After a failure no node is left running. */
    public static LocalCluster start(LocalOptions options) throws IOException {
        if (options.backends < 1 || options.backends > MAX_BACKENDS) {
            throw new ClusterException("--backends must be from 1 to " + MAX_BACKENDS + ", but is " + options.backends);
        }
        if (options.frontends < 1 || options.frontends > MAX_FRONTENDS) {
            throw new ClusterException(
                    "--frontends must be from 1 to " + MAX_FRONTENDS + ", but is " + options.frontends);
        }
        int lastPort = 65_536 - options.frontends;
        if (options.port < 0 || options.port > lastPort) {
            throw new ClusterException("--port must be from 0 to " + lastPort + ", but is " + options.port);
        }
        String warehouse = options.warehouse.isPresent() ? Admin.checkedWarehouse(options.warehouse.get()) : null;
        LocalCluster cluster = new LocalCluster(ClusterDir.lock(options.dir));
        try {
            cluster.launch(options);
            for (int httpPort : cluster.httpPorts) {
                cluster.awaitReady(httpPort);
            }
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

    /** The address of the first frontend's web console. */
    public String console() {
        return "http://" + HOST + ":" + httpPorts.get(0) + "/";
    }

    /** What a caller of the nodes needs, unless the settings name another file. */
    public Path secretFile() {
        return dir.secret();
    }

    public LocalNode frontend() {
        return frontends().get(0);
    }

    public List<LocalNode> frontends() {
        return nodes.stream().filter(node -> node.name().startsWith("fe-")).toList();
    }

    public List<LocalNode> backends() {
        return nodes.stream().filter(node -> node.name().startsWith("be-")).toList();
    }

    /** Stops the frontends first, so that they do not take the backends for failed. */
    @Override
    public synchronized void close() throws IOException {
        // Ctrl-C reaches the nodes too, so a backend may end while the frontend is still stopping.
        nodes.forEach(LocalNode::stopRestarting);
        try (dir;
                claims;
                Closer inReverse = Closer.create()) {
            nodes.forEach(node -> inReverse.register(node::stop));
        }
    }

    private void launch(LocalOptions options) throws IOException {
        dir.fixFrontendCount(options.frontends);
        Leftovers.awaitGone(dir);
        Ports ports = new Ports(dir.run("ports"), claims);
        List<Integer> queryPorts = new ArrayList<>();
        for (int k = 1; k <= options.frontends; k++) {
            queryPorts.add(options.port == 0 ? ports.pick("fe-" + k + ".query") : ports.require(options.port + k - 1));
        }
        NodeLauncher launcher = new NodeLauncher(dir, secret(options), options.jvmOptions);
        for (int k = 1; k <= options.backends; k++) {
            String name = "be-" + k;
            int port = ports.pick(name);
            Map<String, String> settings = new HashMap<>(options.beSettings);
            settings.put("bind_address", HOST);
            settings.put("be_port", Integer.toString(port));
            settings.put("work_dir", name);
            if (options.backends > 1) {
                settings.putIfAbsent(BeConfig.MEMORY.name(), (MemoryBudget.usual(options.backends) >> 20) + "M");
            }
            nodes.add(new LocalNode(name, port, launcher.prepare("be", name, settings), dir));
        }
        launchFrontends(options, queryPorts, ports, launcher);
    }

    /** A file that the settings of one kind of node name serves the other kind too. */
    private Path secret(LocalOptions options) throws IOException {
        String key = FeConfig.CLUSTER_SECRET.name();
        String named = options.feSettings.getOrDefault(key, options.beSettings.get(key));
        if (named != null) {
            return dir.root().resolve(named);
        }
        SecretFile.ensure(dir.secret());
        return dir.secret();
    }

    private void launchFrontends(LocalOptions options, List<Integer> queryPorts, Ports ports, NodeLauncher launcher)
            throws IOException {
        List<Integer> journalPorts = new ArrayList<>();

        for (int k = 1; k <= options.frontends; k++) {
            String name = "fe-" + k + ".edit_log";
            journalPorts.add(options.frontends == 1 ? ports.pick(name) : ports.keep(name));
            httpPorts.add(ports.pick("fe-" + k + ".http"));
        }
        for (int i = 0; i < options.frontends; i++) {
            String name = "fe-" + (i + 1);
            Map<String, String> settings = new HashMap<>(options.feSettings);
            settings.put("bind_address", HOST);
            settings.put("query_port", queryPorts.get(i).toString());
            settings.put("http_port", httpPorts.get(i).toString());
            settings.put("edit_log_port", journalPorts.get(i).toString());
            settings.put("meta_dir", name);
            settings.put("backends", addresses(backends().stream().map(LocalNode::port)));
            settings.put("frontends", options.frontends == 1 ? "" : addresses(journalPorts.stream()));
            if (i > 0) {
                settings.put("audit_log_dir", settings.getOrDefault("audit_log_dir", "log") + "/" + name);
            }
            nodes.add(new LocalNode(name, queryPorts.get(i), launcher.prepare("fe", name, settings), dir));
        }
    }

    private static String addresses(Stream<Integer> ports) {
        return ports.map(port -> HOST + ":" + port).collect(Collectors.joining(","));
    }

    private void awaitReady(int httpPort) throws ClusterException {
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
