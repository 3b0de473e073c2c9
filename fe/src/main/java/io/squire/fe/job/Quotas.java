package io.squire.fe.job;

import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Claims;
import io.squire.fe.state.JobState;
import io.squire.fe.state.JobTable;
import io.squire.fe.state.Plan;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Says why a new job cannot be taken now. Each reason names a job that is in the way. */
public final class Quotas {
    private Quotas() {}

    public static String nameInUse(Claims.Holder holder, JobTable jobs) {
        long id = holder.jobId();
        boolean fenced =
                jobs.find(id).filter(job -> job.state() == JobState.UNKNOWN).isPresent();
        String subject = holder.plan()
                .claim()
                .index()
                .map(name -> "Index '" + name + "'")
                .orElse("Table " + holder.plan().table());
        return (fenced
                        ? "%s is fenced by job %d, whose outcome is unknown. See SHOW LANCE INDEX JOB %<d; it settles by itself, or RESOLVE LANCE INDEX JOB frees the name"
                        : "%s is being changed by job %d; try again after WAIT LANCE INDEX JOB %<d")
                .formatted(subject, id);
    }

    /** @param holders all unresolved jobs, oldest first */
    static Optional<String> exceeded(Config config, List<Claims.Holder> holders, Plan plan) {
        return over(
                        config,
                        FeConfig.MAX_UNRESOLVED_PER_TABLE,
                        "Table " + plan.table(),
                        holders,
                        other -> other.uri().equals(plan.uri()))
                .or(() -> over(
                        config,
                        FeConfig.MAX_UNRESOLVED_PER_CATALOG,
                        "Catalog " + plan.table().catalog(),
                        holders,
                        other -> other.table().catalog().equals(plan.table().catalog())))
                .or(() -> over(config, FeConfig.MAX_UNRESOLVED, "The cluster", holders, other -> true));
    }

    private static Optional<String> over(
            Config config,
            ConfigKey<Integer> quota,
            String scope,
            List<Claims.Holder> holders,
            Predicate<Plan> counts) {
        List<Claims.Holder> counted =
                holders.stream().filter(holder -> counts.test(holder.plan())).toList();
        return counted.size() < config.get(quota)
                ? Optional.empty()
                : Optional.of(
                        "%s has %d unresolved jobs, the oldest being job %d. Send the statement again after WAIT LANCE INDEX JOB %<d, or raise %s"
                                .formatted(scope, counted.size(), counted.get(0).jobId(), quota.name()));
    }
}
