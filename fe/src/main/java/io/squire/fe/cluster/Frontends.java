package io.squire.fe.cluster;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import io.squire.fe.audit.Caller;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.journal.Group;
import io.squire.fe.journal.RaftJournal;
import io.squire.fe.journal.Voter;
import io.squire.fe.state.Answer;
import io.squire.fe.state.FrontendInfo;
import io.squire.fe.state.Levelled;
import io.squire.fe.time.Budget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Statements on the frontends as a whole, and this one's answers to the others. Thread-safe. */
public final class Frontends {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(5);

    private final RaftJournal journal;
    private final Leadership leadership;
    private final LeaderLink leader;
    private final Levels levels;
    private final Services services;
    private volatile @Nullable FrontendInfo self;

    /** One row of SHOW FRONTENDS. Without {@code running}, the frontend did not answer. */
    public record Status(
            Voter member, boolean leads, boolean isThis, Optional<FrontendInfo> running, int level, String problem) {}

    public Frontends(RaftJournal journal, Leadership leadership, LeaderLink leader, Levels levels, Services services) {
        this.levels = levels;
        this.journal = journal;
        this.leadership = leadership;
        this.leader = leader;
        this.services = services;
        journal.peers().serve(Request.class, this::serve);
    }

    /** Call once the ports are open. */
    public void announce(FrontendInfo info) {
        self = info;
    }

    public List<Status> list(Budget budget) {
        Group group = journal.group();
        List<Status> all = new ArrayList<>();
        askAll(new Request.Describe(), budget).forEach((member, answer) -> {
            boolean leads = group.leader().equals(Optional.of(member));
            boolean isThis = member.equals(group.self());
            all.add(
                    answer instanceof Answer.Described described
                            ? new Status(
                                    member,
                                    leads,
                                    isThis,
                                    Optional.of(described.frontend()),
                                    levels.readBy(member).join(),
                                    described.failure())
                            : new Status(member, leads, isThis, Optional.empty(), 1, "No answer"));
        });
        return all;
    }

    /** Changes live settings here and on the others, and gives the addresses of those that did not confirm it. */
    public List<String> configure(Map<String, String> settings, Budget budget) {
        services.config().update(settings);
        return Maps.filterValues(
                        askAll(new Request.Configure(settings), budget), answer -> !(answer instanceof Answer.Done))
                .keySet()
                .stream()
                .map(Voter::address)
                .toList();
    }

    public void change(Caller caller, HostAndPort address, boolean add) {
        services.audit().statement(caller, "ALTER SYSTEM " + (add ? "ADD" : "DROP") + " FOLLOWER " + address, () -> {
            if (!add && address.toString().equals(journal.group().self().address())) {
                throw SqlException.generic("A frontend cannot drop itself; send this statement to another");
            }
            Answer answer =
                    leader.ask(new Request.ChangeMembers(address.toString(), add), caller.budget(), ErrorCode.GENERIC);
            answer.report("SHOW FRONTENDS");
            return answer;
        });
    }

    private Map<Voter, Answer> askAll(Request request, Budget budget) {
        Group group = journal.group();
        Map<Voter, CompletableFuture<Optional<Answer>>> pending = new LinkedHashMap<>();
        for (Voter member : group.members().isEmpty() ? List.of(group.self()) : group.members()) {
            pending.put(
                    member,
                    member.equals(group.self())
                            ? serve(request).thenApply(Optional::of)
                            : journal.peers().call(member, request, Answer.class));
        }
        budget.endingWithin(ANSWER_WAIT)
                .waitFor(CompletableFuture.allOf(pending.values().toArray(CompletableFuture[]::new)));
        return new LinkedHashMap<>(Maps.transformValues(
                pending, answer -> answer.getNow(Optional.empty()).orElse(new Answer.Unsure(0, ""))));
    }

    private CompletableFuture<Answer> serve(Request request) {
        if (request instanceof Request.Describe) {
            FrontendInfo info = self;
            return CompletableFuture.completedFuture(
                    info == null
                            ? new Answer.Unsure(0, "Starting")
                            : new Answer.Described(info, journal.failure().orElse("")));
        }
        if (request instanceof Request.AskLevel) {
            return CompletableFuture.completedFuture(new Answer.Reads(Levelled.HIGHEST));
        }
        if (request instanceof Request.Configure configure) {
            services.config().update(configure.settings());
            return CompletableFuture.completedFuture(Answer.done());
        }
        return leadership.serve(request);
    }
}
