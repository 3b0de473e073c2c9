package io.squire.fe.job;

/** Takes the jobs of one kind of plan from their start to their first outcome. */
@FunctionalInterface
public interface JobKind {
    /** Called on the loop, once the job's turn has come and its catalog is known to be in place. */
    void start(JobRun run);
}
