package io.squire.fe.cluster;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.squire.fe.error.ErrorCode;

/** What became of a {@link Request}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Answer.Done.class, name = "done"),
    @JsonSubTypes.Type(value = Answer.Refused.class, name = "refused"),
    @JsonSubTypes.Type(value = Answer.Unsure.class, name = "unsure"),
    @JsonSubTypes.Type(value = Answer.NotLeader.class, name = "not_leader"),
    @JsonSubTypes.Type(value = Answer.Described.class, name = "described")
})
public sealed interface Answer {
    /** The job is the one that was made, or else 0. */
    record Done(long job) implements Answer {}

    /** It has had no effect, and never will. */
    record Refused(ErrorCode code, String reason) implements Answer {}

    /** It may have had its effect, or may yet. The job is 0 unless its id is known. */
    record Unsure(long job, String reason) implements Answer {}

    /** Nothing was done, so the request may go to the real leader. */
    record NotLeader() implements Answer {}

    record Described(FrontendInfo frontend, String failure) implements Answer {}
}
