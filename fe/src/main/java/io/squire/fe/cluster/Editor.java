package io.squire.fe.cluster;

import io.squire.fe.audit.Caller;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import java.util.Optional;
import java.util.function.Supplier;

/** Audits and journals the changes that statements make to catalogs, users and backends. Thread-safe. */
public final class Editor {
    private final Services services;
    private final LeaderLink leader;

    public Editor(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
    }

    /**
     * Each change is decided on the result of the last, on whichever frontend that was made: one that is overtaken is
     * decided again.
     *
     * @param check the statement that shows whether the change was saved
     */
    public void edit(Caller caller, String statement, String check, Supplier<Optional<Change>> decide) {
        ClusterState state = services.state();
        services.audit().statement(caller, statement, () -> {
            Answer answer;
            long after;
            do {
                leader.catchUp(caller.budget());
                after = state.edits();
                Optional<Change> change = decide.get();
                caller.budget().check();
                change.flatMap(state::objection).ifPresent(reason -> {
                    throw SqlException.generic(reason);
                });
                answer = change.isEmpty()
                        ? Answer.done()
                        : leader.ask(
                                new Request.Append(new Change.Edit(after, change.get())),
                                caller.budget(),
                                ErrorCode.GENERIC);
                // There was no objection, so the journal refuses only what has become out of date.
            } while (answer instanceof Answer.Refused
                    && leader.inTouch(caller.budget().endingWithin(LeaderLink.GRACE))
                    && state.edits() > after);
            answer.report(check);
            return answer;
        });
    }
}
