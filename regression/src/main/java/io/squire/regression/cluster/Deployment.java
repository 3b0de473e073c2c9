package io.squire.regression.cluster;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.PortClaims;
import io.squire.fe.sql.SqlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three frontends and some backends as plain processes. No backend is in the cluster until a test adds it. */
public final class Deployment implements AutoCloseable {
    private static final int FRONTENDS = 3;

    private final Path root;
    private final Network network = new Network();
    private final List<Node> frontends = new ArrayList<>();
    private final List<Node> backends = new ArrayList<>();
    private final List<Integer> journalPorts = new ArrayList<>();
    private final PortClaims ports = new PortClaims();

    private Deployment(Path root) {
        this.root = root;
    }

    /** The folder {@code warehouse} under the root becomes the catalog {@code lance}. */
    public static Deployment start(Path root, int backends, Optional<Path> release) throws IOException, SQLException {
        Deployment deployment = new Deployment(root.toAbsolutePath());
        try {
            deployment.launch(backends, release);
            return deployment;
        } catch (IOException | SQLException | RuntimeException e) {
            deployment.close();
            throw e;
        }
    }

    public List<Node> frontends() {
        return List.copyOf(frontends);
    }

    public List<Node> backends() {
        return List.copyOf(backends);
    }

    public Network network() {
        return network;
    }

    public Path dataset(String table) {
        return root.resolve("warehouse").resolve(table + ".lance");
    }

    public Hold hold(String step) throws IOException {
        return new Hold(root.resolve("points"), step);
    }

    public Sql connect(int frontend) throws SQLException {
        return Sql.connect(LocalCluster.HOST, frontends.get(frontend).port());
    }

    /** Waits until every frontend sees all nodes alive and the same leader, and gives the leader's position. */
    @CanIgnoreReturnValue
    public int awaitWhole() {
        return Waiting.forThe("cluster to be whole")
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(this::agreedLeader, leader -> leader >= 0);
    }

    @Override
    public void close() throws IOException {
        frontends.forEach(Node::kill);
        backends.forEach(Node::kill);
        network.close();
        ports.close();
    }

    private int agreedLeader() throws SQLException {
        Set<Integer> leaders = new HashSet<>();
        for (int k = 0; k < FRONTENDS; k++) {
            try (Sql sql = connect(k)) {
                List<Row> members = sql.rows("SHOW FRONTENDS");
                if (Stream.concat(members.stream(), sql.rows("SHOW BACKENDS").stream())
                        .anyMatch(node -> !node.get("Alive").equals("true"))) {
                    return -1;
                }
                leaders.add(members.stream()
                        .filter(member -> member.get("IsMaster").equals("true"))
                        .map(member -> journalPorts.indexOf((int) member.number("EditLogPort")))
                        .findFirst()
                        .orElse(-1));
            }
        }
        return leaders.size() == 1 ? leaders.iterator().next() : -1;
    }

    private void launch(int backendCount, Optional<Path> release) throws IOException, SQLException {
        String points = Files.createDirectories(root.resolve("points")).toString();
        Path warehouse = Files.createDirectories(root.resolve("warehouse"));
        for (int k = 0; k < backendCount; k++) {
            int port = ports.any();
            backends.add(new Node(
                    "be",
                    root.resolve("be" + k),
                    port,
                    Map.of("be_port", String.valueOf(port), "debug_point_dir", points)));
        }
        for (int k = 0; k < FRONTENDS; k++) {
            journalPorts.add(ports.any());
        }
        // A package has no use for the relays, and gets plain addresses.
        IntFunction<String> host = k -> release.isPresent() ? LocalCluster.HOST : Network.host(k);
        String founders = IntStream.range(0, FRONTENDS)
                .mapToObj(k -> host.apply(k) + ":" + journalPorts.get(k))
                .collect(Collectors.joining(","));
        for (int k = 0; k < FRONTENDS; k++) {
            int port = ports.any();
            Node node = new Node(
                    "fe",
                    root.resolve("fe" + k),
                    port,
                    Map.of(
                            "query_port",
                            String.valueOf(port),
                            "http_port",
                            "0",
                            "edit_log_port",
                            journalPorts.get(k).toString(),
                            "advertised_host",
                            host.apply(k),
                            "frontends",
                            founders,
                            "backends",
                            "",
                            "debug_point_dir",
                            points));
            node.addJvmOption("-Djdk.net.hosts.file="
                    + Files.writeString(root.resolve("hosts" + k), network.connect(k, journalPorts)));
            frontends.add(node);
        }
        for (Node node : Iterables.concat(frontends, backends)) {
            node.start(release);
        }
        awaitWhole();
        try (Sql sql = connect(0)) {
            sql.run("CREATE CATALOG lance PROPERTIES ('type'='lance', 'warehouse'="
                    + SqlText.quoteString(warehouse.toString()) + ")");
        }
    }
}
