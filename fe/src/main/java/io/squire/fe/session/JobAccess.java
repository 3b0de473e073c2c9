package io.squire.fe.session;

import io.squire.fe.service.Catalogs;
import io.squire.fe.service.JobStatements;
import io.squire.fe.state.Account;
import io.squire.fe.state.Job;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;

/** Who may see and steer a job: whoever may do so with its table. */
final class JobAccess {
    private final JobStatements jobs;
    private final Catalogs catalogs;

    JobAccess(JobStatements jobs, Catalogs catalogs) {
        this.jobs = jobs;
        this.catalogs = catalogs;
    }

    boolean sees(Account user, Job job) {
        return user.has(Privilege.SHOW, scope(job));
    }

    /** A job that the user does not see is one that does not exist. */
    void require(Account user, Privilege privilege, long id) {
        Job job = jobs.get(id).job();
        if (!sees(user, job)) {
            throw JobStatements.notFound(id);
        }
        user.require(privilege, scope(job));
    }

    /** Once its catalog is dropped or moved, a table's name means other data than the job's. */
    private Scope scope(Job job) {
        return catalogs.find(job.plan().table().catalog())
                .filter(catalog -> catalog.location().equals(job.plan().catalogLocation()))
                .map(catalog -> Scope.of(job.plan().table()))
                .orElse(Scope.GLOBAL);
    }
}
