package io.squire.fe.cluster;

import io.squire.fe.index.IndexRun;
import io.squire.fe.job.JobKind;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Plan;

/** What runs each kind of plan. */
public final class JobKinds implements Plan.Cases<JobKind> {
    @Override
    public JobKind index(IndexPlan plan) {
        return IndexRun.of(plan);
    }
}
