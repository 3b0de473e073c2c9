package io.squire.fe.cluster;

import io.squire.fe.audit.AuditLog;
import io.squire.fe.audit.Caller;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.journal.Change;
import io.squire.fe.journal.ClusterState;
import java.util.Optional;
import java.util.function.Supplier;

/** Audits and journals the changes that statements make to catalogs, users and backends. Thread-safe. */
public final class Editor {
    private final ClusterState state;
    private final LeaderLink leader;
    private final AuditLog audit;

    public Editor(ClusterState state, LeaderLink leader, AuditLog audit) {
        this.state = state;
        this.leader = leader;
        this.audit = audit;
    }

    /**
     * Each change is decided on the result of the last, on whichever frontend that was made: one that is overtaken is
     * decided again.
     *
     * @param check the statement that shows whether the change was saved
     */
    public void edit(Caller caller, String statement, String check, Supplier<Optional<Change>> decide) {
        audit.statement(caller, statement, () -> {
            Answer answer;
            do {
                leader.catchUp(caller.budget());
                long after = state.edits();
                Optional<Change> change = decide.get();
                caller.budget().check();
                answer = change.isEmpty()
                        ? new Answer.Done(0)
                        : leader.ask(
                                new Request.Append(new Change.Edit(after, change.get())),
                                caller.budget(),
                                ErrorCode.GENERIC);
            } while (answer instanceof Answer.Refused refused
                    && refused.reason().equals(ClusterState.OVERTAKEN));
            report(answer, check);
            return answer;
        });
    }

    /** Throws unless the request is done. */
    public static void report(Answer answer, String check) {
        if (answer instanceof Answer.Refused refused) {
            throw new SqlException(refused.code(), refused.reason());
        }
        if (answer instanceof Answer.Unsure unsure) {
            throw SqlException.generic(
                    "The change may or may not have been saved; check with " + check + ". " + unsure.reason());
        }
    }
}
