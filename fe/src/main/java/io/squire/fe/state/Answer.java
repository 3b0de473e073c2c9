package io.squire.fe.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;

/** What became of a change, a job's submission or any other request. Frontends exchange these as JSON. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Answer.Done.class, name = "done"),
    @JsonSubTypes.Type(value = Answer.Refused.class, name = "refused"),
    @JsonSubTypes.Type(value = Answer.Unsure.class, name = "unsure"),
    @JsonSubTypes.Type(value = Answer.NotLeader.class, name = "not_leader"),
    @JsonSubTypes.Type(value = Answer.Described.class, name = "described"),
    @JsonSubTypes.Type(value = Answer.Reads.class, name = "reads")
})
public sealed interface Answer {
    static Answer done() {
        return new Done(0);
    }

    /** It is durable. The job is the one that was made, or else 0. */
    record Done(long job) implements Answer {}

    /** It has had no effect, and never will. */
    record Refused(ErrorCode code, String reason) implements Answer {}

    /** It may have had its effect, or may yet. The job is 0 unless its id is known. */
    record Unsure(long job, String reason) implements Answer {}

    /** Nothing was done, so the request may go to the real leader. */
    record NotLeader() implements Answer {}

    record Described(FrontendInfo frontend, String failure) implements Answer {}

    /** The highest format level that a frontend reads. */
    record Reads(int level) implements Answer {}

    static Answer refused(String reason) {
        return new Refused(ErrorCode.GENERIC, reason);
    }

    /**
     * Throws unless the request is done.
     *
     * @param check the statement that shows whether it was
     */
    default void report(String check) {
        if (this instanceof Refused refused) {
            throw new SqlException(refused.code(), refused.reason());
        }
        if (this instanceof Unsure unsure) {
            throw SqlException.generic(
                    "The change may or may not have been saved; check with " + check + ". " + unsure.reason());
        }
    }
}
