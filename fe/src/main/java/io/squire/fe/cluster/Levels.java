package io.squire.fe.cluster;

import io.squire.fe.job.Services;
import io.squire.fe.journal.RaftJournal;
import io.squire.fe.journal.Voter;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.Journal;
import io.squire.fe.state.Levelled;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Keeps the journal at a format level that every frontend reads. A frontend that does not answer reads level 1. Thread-safe. */
public final class Levels {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(5);
    private static final long RETRY_MS = 1000;

    private final RaftJournal journal;
    private final Services services;

    /** A raise and a change of members take turns, or a frontend could join between the question and the raise. */
    private CompletableFuture<Answer> turn = CompletableFuture.completedFuture(Answer.done());

    private long askedMs;

    public Levels(RaftJournal journal, Services services) {
        this.journal = journal;
        this.services = services;
    }

    /** The future never fails. */
    CompletableFuture<Integer> readBy(Voter member) {
        return member.equals(journal.group().self())
                ? CompletableFuture.completedFuture(Levelled.HIGHEST)
                : journal.peers()
                        .call(member, new Request.AskLevel(), Answer.class)
                        .completeOnTimeout(Optional.empty(), ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .thenApply(answer -> answer.orElse(null) instanceof Answer.Reads reads ? reads.level() : 1);
    }

    /** On the leader. */
    synchronized void raiseIfAllRead(Journal term) {
        if (services.state().level() < Levelled.HIGHEST && turn.isDone() && services.now() >= askedMs + RETRY_MS) {
            askedMs = services.now();
            turn = readByAll(journal.group().members())
                    .thenCompose(level -> level > services.state().level()
                            ? term.append(new Change.LevelRaised(level))
                            : CompletableFuture.completedFuture(Answer.done()));
        }
    }

    /** On the leader. */
    synchronized CompletableFuture<Answer> changingMembers(Supplier<CompletableFuture<Answer>> change) {
        turn = turn.thenCompose(earlier -> change.get());
        return turn;
    }

    private CompletableFuture<Integer> readByAll(List<Voter> members) {
        return members.stream()
                .map(this::readBy)
                .reduce(
                        CompletableFuture.completedFuture(Levelled.HIGHEST),
                        (some, next) -> some.thenCombine(next, Math::min));
    }
}
