package io.squire.fe.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.journal.Group;
import io.squire.fe.journal.RaftJournal;
import io.squire.fe.journal.Voter;
import io.squire.fe.state.Answer;
import io.squire.fe.time.Budget;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Takes a statement's request to the leader, which may be this frontend. Blocks. Thread-safe. */
public final class LeaderLink {
    public static final String NO_LEADER =
            "This frontend cannot reach a leader; more than half of the frontends must run and"
                    + " reach each other. See SHOW FRONTENDS.";

    /** How long a statement outlives its budget so that the journal can answer. */
    public static final Duration GRACE = Duration.ofSeconds(5);

    private static final Duration PAUSE = Duration.ofMillis(50);

    private final RaftJournal journal;
    private final Leadership local;
    private final Clock clock;
    private volatile boolean everInTouch;

    public LeaderLink(RaftJournal journal, Leadership local, Clock clock) {
        this.journal = journal;
        this.local = local;
        this.clock = clock;
    }

    /** Catches up, and tells whether that worked. */
    @CanIgnoreReturnValue
    public boolean inTouch(Budget budget) {
        boolean current = journal.group().catchUp(budget);
        if (current) {
            everInTouch = true;
        }
        return current;
    }

    public boolean everInTouch() {
        return everInTouch;
    }

    /** Makes this frontend's state hold every acknowledged change, or throws. */
    public void catchUp(Budget budget) {
        if (!inTouch(budget)) {
            budget.check();
            throw SqlException.fault(journal.failure().orElse(NO_LEADER));
        }
    }

    /**
     * The request goes out again only after a frontend has said that it did nothing. After {@link Answer.Done}, this
     * frontend's state shows the effect.
     *
     * @param refusal the error for when no leader can be asked
     */
    public Answer ask(Request request, Budget budget, ErrorCode refusal) {
        Group group = journal.group();
        Budget search = budget.endingWithin(Group.PATIENCE);
        // Catching up first also proves that the leader was alive a moment ago, which keeps lost requests rare.
        while (journal.failure().isEmpty() && group.catchUp(search)) {
            Answer answer =
                    group.leader().map(leader -> send(leader, request, budget)).orElse(new Answer.NotLeader());
            if (answer instanceof Answer.Done done && !group.catchUp(Budget.start(clock, Group.PATIENCE))) {
                return new Answer.Unsure(done.job(), NO_LEADER);
            }
            if (!(answer instanceof Answer.NotLeader)) {
                return answer;
            }
            if (search.remainingMs() == 0 || search.isCancelled()) {
                break;
            }
            search.endingWithin(PAUSE).waitFor(new CompletableFuture<>());
        }
        return new Answer.Refused(
                refusal,
                (refusal == ErrorCode.MUTATION_REJECTED ? "Nothing was committed. " : "Nothing was changed. ")
                        + journal.failure().orElse(NO_LEADER));
    }

    /** For a request that does no harm when it arrives twice. */
    public Answer askAgainIfUnsure(Request request, Budget budget) {
        Answer answer = ask(request, budget, ErrorCode.GENERIC);
        if (answer instanceof Answer.Unsure) {
            Answer second = ask(request, budget, ErrorCode.GENERIC);
            // That the second never arrived says nothing of the first.
            return second instanceof Answer.Refused refused && refused.code() == ErrorCode.GENERIC ? answer : second;
        }
        return answer;
    }

    private Answer send(Voter leader, Request request, Budget budget) {
        boolean here = leader.equals(journal.group().self());
        CompletableFuture<Optional<Answer>> answer = here
                ? local.serve(request).thenApply(Optional::of)
                : journal.peers().call(leader, request, Answer.class);
        // A frozen leader is given up once another has been elected.
        BooleanSupplier hope = () -> journal.failure().isEmpty()
                && (here || journal.group().leader().orElse(leader).equals(leader));
        waitFor(answer, budget, hope);
        waitFor(answer, Budget.start(clock, GRACE), hope);
        Budget.start(clock, PAUSE).waitFor(answer);
        return answer.getNow(Optional.empty())
                .orElseGet(() -> new Answer.Unsure(
                        0, journal.failure().orElse("The leader, " + leader.address() + ", gave no answer.")));
    }

    private static void waitFor(CompletableFuture<?> answer, Budget budget, BooleanSupplier hope) {
        while (!answer.isDone() && budget.remainingMs() > 0 && !budget.isCancelled() && hope.getAsBoolean()) {
            budget.endingWithin(PAUSE).waitFor(answer);
        }
    }
}
