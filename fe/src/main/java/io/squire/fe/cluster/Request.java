package io.squire.fe.cluster;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.squire.fe.state.Change;
import io.squire.fe.state.Plan;
import java.util.Map;

/** What one frontend asks of another. Releases of a rolling upgrade exchange these, so names and members only get added. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Request.Submit.class, name = "submit"),
    @JsonSubTypes.Type(value = Request.Cancel.class, name = "cancel"),
    @JsonSubTypes.Type(value = Request.Release.class, name = "release"),
    @JsonSubTypes.Type(value = Request.Append.class, name = "append"),
    @JsonSubTypes.Type(value = Request.ChangeMembers.class, name = "change_members"),
    @JsonSubTypes.Type(value = Request.AskLevel.class, name = "ask_level"),
    @JsonSubTypes.Type(value = Request.Describe.class, name = "describe"),
    @JsonSubTypes.Type(value = Request.Configure.class, name = "configure")
})
public sealed interface Request {
    // For the leader.
    record Submit(Plan plan, String creator, long deadlineMs) implements Request {}

    record Cancel(long job, String actor) implements Request {}

    record Release(long job, String actor, String note) implements Request {}

    record Append(Change change) implements Request {}

    record ChangeMembers(String address, boolean add) implements Request {}

    // For any frontend.
    record Describe() implements Request {}

    /** The first release does not answer it. */
    record AskLevel() implements Request {}

    record Configure(Map<String, String> settings) implements Request {}
}
