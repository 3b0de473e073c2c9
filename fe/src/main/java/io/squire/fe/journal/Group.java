package io.squire.fe.journal;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.time.Budget;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The frontends that share the journal: who they are, who leads, and whether this one is up to date. Thread-safe. */
public final class Group {
    /** Many elections long. */
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(Group.class);
    private static final int MAX_MEMBERS = 9;
    private static final Duration FIRST_TRY = Duration.ofMillis(500);
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration HANDOVER = Duration.ofSeconds(2);

    private final RaftSetup setup;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    Group(RaftSetup setup, RaftServer server) throws IOException {
        this.setup = setup;
        this.server = server;
        this.division = server.getDivision(JournalDirectory.GROUP);
    }

    public Voter self() {
        return Voter.of(setup.self());
    }

    /** By address. */
    public List<Voter> members() {
        return division.getRaftConf().getAllPeers().stream()
                .map(peer -> peer.getId().equals(server.getId()) ? self() : Voter.of(peer))
                .distinct()
                .sorted(Comparator.comparing(Voter::address))
                .toList();
    }

    public boolean isAlone() {
        return !setup.clustered() || members().equals(List.of(self()));
    }

    /** As far as this frontend knows. */
    public Optional<Voter> leader() {
        String id = String.valueOf(division.getInfo().getLeaderId());
        return members().stream().filter(member -> member.id().equals(id)).findFirst();
    }

    /** Present while this frontend leads and has applied all earlier records. */
    public OptionalLong leadingTerm() {
        DivisionInfo info = division.getInfo();
        long term = info.getCurrentTerm();
        return info.isLeaderReady() && info.getCurrentTerm() == term ? OptionalLong.of(term) : OptionalLong.empty();
    }

    /** Waits until this frontend has applied every change acknowledged anywhere so far, and tells whether it has. */
    @CanIgnoreReturnValue
    public boolean catchUp(Budget budget) {
        Budget limit = budget.endingWithin(PATIENCE);
        // A frozen leader never answers, so later reads go out while earlier ones may still come back.
        CompletableFuture<Boolean> current = new CompletableFuture<>();
        if (isAlone() && (!setup.clustered() || leadingTerm().isPresent())) {
            return true;
        }
        while (!current.isDone() && limit.remainingMs() > 0 && !limit.isCancelled()) {
            CompletableFuture<Boolean> attempt = read().thenApply(success -> success && current.complete(true));
            if (limit.endingWithin(FIRST_TRY).waitFor(CompletableFuture.anyOf(attempt, current))) {
                limit.endingWithin(PAUSE).waitFor(current);
            }
        }
        return current.isDone();
    }

    /** On the leader. The result is why nothing changed, if so; the future fails if that is unknown. */
    public CompletableFuture<Optional<String>> change(HostAndPort address, boolean add) {
        List<RaftPeer> now = members().stream().map(Voter::peer).toList();
        List<RaftPeer> others = now.stream()
                .filter(peer -> !peer.getAddress().equals(address.toString()))
                .toList();
        Optional<String> objection = objection(address, add);
        if (objection.isPresent()) {
            return CompletableFuture.completedFuture(objection);
        }
        SetConfigurationRequest.Arguments arguments = SetConfigurationRequest.Arguments.newBuilder()
                .setServersInNewConf(
                        add
                                ? Stream.concat(now.stream(), Stream.of(RaftSetup.peer(address)))
                                        .toList()
                                : others)
                .build();
        try {
            return server.setConfigurationAsync(new SetConfigurationRequest(
                            client, server.getId(), JournalDirectory.GROUP, calls.incrementAndGet(), arguments))
                    .thenApply(reply -> {
                        checkState(reply.isSuccess(), "%s", reply.getException());
                        return Optional.empty();
                    });
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Spares the others an election when this frontend stops. */
    void handOver() {
        if (isAlone() || leadingTerm().isEmpty()) {
            return;
        }
        try {
            server.transferLeadershipAsync(new TransferLeadershipRequest(
                            client,
                            server.getId(),
                            JournalDirectory.GROUP,
                            calls.incrementAndGet(),
                            null,
                            HANDOVER.toMillis()))
                    .orTimeout(HANDOVER.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (IOException | RuntimeException e) {
            LOG.debug("Could not hand the lead over", e);
        }
    }

    /** Refuses settings under which the other members could not reach this one. */
    void checkOwnAddress() throws IOException {
        RaftPeer known = division.getRaftConf().getPeer(server.getId());
        if (known != null
                && members().size() > 1
                && !(setup.clustered() && known.getAddress().equals(self().address()))) {
            throw new IOException("the other frontends know this one as " + known.getAddress()
                    + "; set frontends, advertised_host and edit_log_port to match");
        }
    }

    RaftClientRequest request(Message message, RaftClientRequest.Type type) {
        return RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(JournalDirectory.GROUP)
                .setCallId(calls.incrementAndGet())
                .setMessage(message)
                .setType(type)
                .build();
    }

    private Optional<String> objection(HostAndPort address, boolean add) {
        int size = members().size();
        boolean member = members().stream().anyMatch(known -> known.address().equals(address.toString()));
        if (!setup.clustered()) {
            return Optional.of("This frontend runs alone; set frontends to its own host:edit_log_port, and restart it");
        }
        if (add == member) {
            return Optional.of(address + (member ? " is already" : " is not") + " a frontend; see SHOW FRONTENDS");
        }
        if (add && size >= MAX_MEMBERS) {
            return Optional.of("A cluster has at most " + MAX_MEMBERS + " frontends; drop one first");
        }
        return !add && size == 1 ? Optional.of("The last frontend cannot be dropped") : Optional.empty();
    }

    private CompletableFuture<Boolean> read() {
        try {
            return server.submitClientRequestAsync(request(Message.EMPTY, RaftClientRequest.readRequestType()))
                    .handle((reply, failure) -> failure == null && reply.isSuccess());
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.completedFuture(false);
        }
    }
}
