package io.squire.fe.audit;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.Messages;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Written;
import io.squire.fe.state.ForceRelease;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.Plan;
import java.time.Clock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One JSON line for each DDL statement, its reply, and each outcome or release of a job. Thread-safe. */
public final class AuditLog {
    private final Consumer<String> lines;
    private final Clock clock;
    private final Throttle unknownKeys = new Throttle();
    private final Throttle lockOuts = new Throttle();

    public AuditLog(Consumer<String> lines, Clock clock) {
        this.lines = lines;
        this.clock = clock;
    }

    /**
     * Runs a statement between two lines, so that a crash in the middle still leaves the first.
     *
     * @param statement rendered from the parsed statement and free of secrets, never the client's own text
     */
    @CanIgnoreReturnValue
    public <T> T statement(Caller caller, String statement, Supplier<T> run) {
        write(about("statement", caller, statement));
        try {
            T result = run.get();
            write(about("reply", caller, statement).put("error", 0));
            return result;
        } catch (RuntimeException e) {
            ErrorCode code = e instanceof SqlException known ? known.code() : ErrorCode.GENERIC;
            write(about("reply", caller, statement).put("error", code.number()).put("message", Messages.of(e)));
            throw e;
        }
    }

    /** The same for a write, whose error is left without its message: that may quote the values of rows. */
    public Written change(Caller caller, String statement, String id, Supplier<Written> run) {
        write(about("statement", caller, statement).put("write", id));
        ObjectNode reply =
                JsonNodeFactory.instance.objectNode().put("write", id).put("error", ErrorCode.GENERIC.number());
        try {
            Written outcome = run.get();
            reply.put("error", 0)
                    .put("version", outcome.version())
                    .put("rows", outcome.inserted() + outcome.updated() + outcome.deleted());
            return outcome;
        } catch (SqlException e) {
            reply.put("error", e.code().number());
            throw e;
        } finally {
            write(about("reply", caller, statement).setAll(reply));
        }
    }

    public void denied(Caller caller, String statement, SqlException denial) {
        write(about("denied", caller, statement).put("message", denial.getMessage()));
    }

    public void unknownKey(String address) {
        unknownKeys
                .admit(address, clock.millis())
                .ifPresent(omitted ->
                        write(event("unknown_api_key").put("address", address).put("omitted", omitted)));
    }

    public void lockedOut(String user, String address) {
        lockOuts.admit(address + " " + user, clock.millis())
                .ifPresent(omitted -> write(event("locked_out")
                        .put("user", Messages.clean(user))
                        .put("address", address)
                        .put("omitted", omitted)));
    }

    public void outcome(Job job, JobResult result) {
        write(about("outcome", job)
                .put("user", job.creator())
                .put("result", result.code().name())
                .put("version", result.committedVersion())
                .put("message", result.message()));
    }

    public void release(Job job, ForceRelease release) {
        write(about("force_release", job).put("user", release.actor()).put("note", release.note()));
    }

    private ObjectNode about(String event, Caller caller, String statement) {
        return event(event)
                .put("user", caller.user())
                .put("connection", caller.connectionId())
                .put("statement", Messages.clean(statement));
    }

    private ObjectNode about(String event, Job job) {
        Plan plan = job.plan();
        return event(event)
                .put("job", job.id())
                .put("operation", plan.operation().name())
                .put("table", plan.table().toString())
                .put("index", plan.claim().index().orElse(""))
                .put("state", job.state().name());
    }

    private ObjectNode event(String event) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("time", clock.instant().toString())
                .put("event", event);
    }

    private void write(ObjectNode line) {
        lines.accept(line.toString());
    }
}
