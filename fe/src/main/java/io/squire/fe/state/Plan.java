package io.squire.fe.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Optional;

/** What a job is to do, as journalled. No member names the kind, which the others tell. */
@JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION, defaultImpl = IndexPlan.class)
@JsonSubTypes({
    @JsonSubTypes.Type(IndexPlan.class),
    @JsonSubTypes.Type(TablePlan.Optimize.class),
    @JsonSubTypes.Type(TablePlan.Refresh.class),
    @JsonSubTypes.Type(TablePlan.Vacuum.class)
})
public sealed interface Plan permits IndexPlan, TablePlan {
    /** Whatever differs by the kind of job goes through this, so that the compiler finds each place that a new kind needs. */
    interface Cases<T> {
        T index(IndexPlan plan);

        T optimize(TablePlan.Optimize plan);

        T refresh(TablePlan.Refresh plan);

        T vacuum(TablePlan.Vacuum plan);
    }

    <T> T match(Cases<T> cases);

    TableName table();

    List<String> catalogLocation();

    String uri();

    /** Its name is what users see. */
    Enum<?> operation();

    Claim claim();

    /** Whether a policy asked for it. Such a job gives way to those of users. */
    boolean isAutomatic();

    /** Whether its statement answers only once the nodes have let go of the table's earlier versions. */
    boolean dropsCaches();

    /** The format level that its records need. */
    int level();

    /** What takes up the work that this plan's job has left. */
    default Optional<Plan> sequel(long job) {
        return Optional.empty();
    }
}
