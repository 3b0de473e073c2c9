package io.squire.fe.cluster;

import io.squire.fe.index.IndexRun;
import io.squire.fe.job.JobKind;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Plan;
import io.squire.fe.state.TablePlan;
import io.squire.fe.table.TableRun;
import io.squire.fe.table.VacuumRun;

/** What runs each kind of plan. */
public final class JobKinds implements Plan.Cases<JobKind> {
    @Override
    public JobKind index(IndexPlan plan) {
        return IndexRun.of(plan);
    }

    @Override
    public JobKind optimize(TablePlan.Optimize plan) {
        return TableRun.of(plan);
    }

    @Override
    public JobKind refresh(TablePlan.Refresh plan) {
        return TableRun.of(plan);
    }

    @Override
    public JobKind vacuum(TablePlan.Vacuum plan) {
        return new VacuumRun(plan);
    }
}
