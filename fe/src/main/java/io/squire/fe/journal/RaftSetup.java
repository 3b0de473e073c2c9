package io.squire.fe.journal;

import com.google.common.net.HostAndPort;
import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import io.squire.fe.config.FeConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Turns fe.conf into Ratis's settings. */
final class RaftSetup {
    private static final RaftPeerId LONE_ID = RaftPeerId.valueOf("fe-1");
    private static final TimeDuration NEVER = TimeDuration.valueOf(365, TimeUnit.DAYS);

    private final List<HostAndPort> founders;
    private final RaftPeer self;
    private final RaftProperties properties = new RaftProperties();
    private final Parameters parameters = new Parameters();

    RaftSetup(Config config, Optional<ClusterSecret> secret, JournalDirectory directory) throws IOException {
        founders = config.get(FeConfig.FRONTENDS);
        InetAddress bind = clustered() ? config.get(FeConfig.BIND_ADDRESS) : InetAddress.getLoopbackAddress();
        ClusterSecret.requireBeyondLoopback(bind, secret);
        int port = config.get(FeConfig.EDIT_LOG_PORT);
        Optional<String> host = config.get(FeConfig.ADVERTISED_HOST).filter(given -> clustered());
        if (clustered() && (port == 0 || (bind.isAnyLocalAddress() && host.isEmpty()))) {
            throw new IOException(
                    "Other frontends must be able to find this one; set edit_log_port and advertised_host");
        }
        requireFree(bind, port);
        HostAndPort address = HostAndPort.fromParts(host.orElse(bind.getHostAddress()), port);
        self = peer(directory.identity(clustered() ? peer(address).getId() : LONE_ID), address);

        RaftServerConfigKeys.setStorageDir(properties, List.of(directory.path().toFile()));
        GrpcConfigKeys.Server.setHost(properties, bind.getHostAddress());
        GrpcConfigKeys.Server.setPort(properties, port);
        secret.ifPresent(shared -> GrpcConfigKeys.TLS.setConf(
                parameters, new GrpcTlsConfig(shared.keyManager(), shared.trustManager(), true)));
        setTimes();
        setLog(config.get(FeConfig.SNAPSHOT_RECORDS));
    }

    /** A frontend that joins later is named after its address. */
    static RaftPeer peer(HostAndPort address) {
        return peer(RaftPeerId.valueOf(address.toString().replaceAll("[^\\w.-]", "_")), address);
    }

    /** Whether other frontends may exist. */
    boolean clustered() {
        return !founders.isEmpty();
    }

    RaftPeer self() {
        return self;
    }

    RaftServer server(RaftStateMachine machine) throws IOException {
        return RaftServer.newBuilder()
                .setServerId(self.getId())
                .setGroup(RaftGroup.valueOf(JournalDirectory.GROUP, firstMembers()))
                .setProperties(properties)
                .setParameters(parameters)
                .setStateMachine(machine)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
    }

    /** Sends each request once. */
    RaftClient clientOf(RaftPeer peer) {
        return RaftClient.newBuilder()
                .setRaftGroup(RaftGroup.valueOf(JournalDirectory.GROUP, peer))
                .setProperties(properties)
                .setParameters(parameters)
                .setRetryPolicy(RetryPolicies.noRetry())
                .build();
    }

    /** They count only until the journal has members of its own. A frontend that is not among them waits to be added. */
    private List<RaftPeer> firstMembers() {
        List<RaftPeer> peers = founders.stream()
                .map(RaftSetup::peer)
                .map(peer -> peer.getAddress().equals(self.getAddress()) ? self : peer)
                .toList();
        return !clustered() ? List.of(self) : peers.contains(self) ? peers : List.of();
    }

    private void setTimes() {
        // Long enough to sit out a pause for garbage collection.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(1500));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2500));
        // Alone, the node elects itself at once, and has no reason to step down after a long pause.
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(clustered() ? 1000 : 10));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(clustered() ? 2000 : 20));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, clustered() ? millis(3000) : NEVER);
        RaftServerConfigKeys.setCloseThreshold(properties, NEVER);
        RaftServerConfigKeys.Read.setOption(properties, RaftServerConfigKeys.Read.Option.LINEARIZABLE);
        RaftClientConfigKeys.Rpc.setRequestTimeout(properties, millis(PeerCalls.TIMEOUT.toMillis()));
    }

    private void setLog(int snapshotRecords) {
        // These would double the number of flushes, to speed up a replay that needs no help.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf("8MB"));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf("256KB"));
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, snapshotRecords);
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 2);
    }

    private static RaftPeer peer(RaftPeerId id, HostAndPort address) {
        return RaftPeer.newBuilder().setId(id).setAddress(address.toString()).build();
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }

    /** Ratis ends the process if its port is taken, so try it first. */
    private static void requireFree(InetAddress host, int port) throws IOException {
        try {
            new ServerSocket(port, 1, host).close();
        } catch (IOException e) {
            throw new IOException("edit_log_port " + port + " is taken; choose another", e);
        }
    }
}
