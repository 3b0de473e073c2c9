package io.squire.fe.job;

import com.google.common.collect.ImmutableList;
import io.squire.common.index.SchemaContract;
import io.squire.fe.state.Built;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.DiscardState;
import io.squire.fe.state.ForceRelease;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.Operation;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.TableWork;
import io.squire.fe.state.TerminationProof;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A column of SHOW LANCE INDEX JOB. An absent value is empty text. */
public record JobColumn(String name, BiFunction<JobView, ZoneId, String> text) {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    /** The columns of SHOW LANCE INDEX JOBS. */
    public static final ImmutableList<JobColumn> SUMMARY = ImmutableList.of(
            of("JobId", Job::id),
            of("CatalogName", job -> job.plan().table().catalog()),
            of("DbName", job -> job.plan().table().database()),
            of("TableName", job -> job.plan().table().table()),
            of("IndexName", job -> job.plan().claim().index().orElse("")),
            of("Operation", job -> job.plan().operation()),
            of("State", Job::state),
            of("RefreshState", Job::caches),
            flag("PossibleLive", job -> !job.holdingSlots().isEmpty()),
            time("CreateTime", job -> Optional.of(job.createMs())),
            time("UpdateTime", job -> Optional.of(job.updateMs())),
            optional("Message", job -> result(job).map(JobResult::message)),
            flag("ForceReleased", job -> job.release() != null),
            optional("ForceActor", job -> release(job).map(ForceRelease::actor)),
            time("ForceTime", job -> release(job).map(ForceRelease::timeMs)),
            new JobColumn("Phase", (view, zone) -> view.phase()),
            new JobColumn(
                    "Progress",
                    (view, zone) -> view.percent().isPresent() ? view.percent().getAsInt() + "%" : ""),
            optional("CommittedVersion", job -> result(job).map(JobResult::committedVersion)),
            of("Creator", Job::creator),
            optional("ResultCode", job -> result(job).map(JobResult::code)));

    /** The columns of SHOW LANCE INDEX JOB. */
    public static final ImmutableList<JobColumn> DETAIL = ImmutableList.<JobColumn>builder()
            .addAll(SUMMARY)
            .add(
                    of(
                            "CompletionReason",
                            job -> is(job, ResultCode.IF_CONDITION_NOOP) ? ResultCode.IF_CONDITION_NOOP : "NONE"),
                    flag(
                            "ExternalMetadataAdvanced",
                            job -> is(job, ResultCode.NATIVE_COMMIT_CONFLICT)
                                    || is(job, ResultCode.IF_CONDITION_NOOP)
                                    || is(job, ResultCode.PRE_INVOCATION_STALE_ADMISSION)),
                    optional("BackendId", job -> latest(job).map(Invocation::backend)),
                    optional("BeProcessEpoch", job -> latest(job).map(Invocation::epoch)),
                    optional("InvocationId", job -> job.commit().map(Invocation::id)),
                    of("DeadlineMs", Job::deadlineMs),
                    of(
                            "TerminationProof",
                            job -> latest(job).map(Invocation::proof).orElse(TerminationProof.NONE)),
                    optional(
                            "AdmittedDatasetVersion",
                            job -> Optional.ofNullable(job.admitted()).map(DatasetVersion::version)),
                    optional("SchemaContractVersion", job -> definition(job).map(unused -> SchemaContract.VERSION)),
                    of("Revision", Job::revision),
                    optional("ForceNote", job -> release(job).map(ForceRelease::note)),
                    optional("ForceWarning", job -> release(job).map(unused -> ForceRelease.WARNING)),
                    flag("IfNotExists", job -> isConditional(job) && job.plan().operation() != Operation.DROP),
                    flag("IfExists", job -> isConditional(job) && job.plan().operation() == Operation.DROP),
                    optional(
                            "IndexType",
                            job -> definition(job)
                                    .map(definition -> definition.spec().kind())),
                    optional(
                            "ColumnName",
                            job -> definition(job).map(definition -> String.join(".", definition.column()))),
                    of("DiscardState", Job::cleanup),
                    of("StagedSegments", JobColumn::segments),
                    optional(
                            "Work",
                            job -> Optional.ofNullable(job.built())
                                    .map(Built::work)
                                    .or(() -> Optional.ofNullable(job.work()).map(TableWork::describe))),
                    of("Timeline", JobColumn::timeline))
            .build();

    /** Each step, with the time since the job was created. */
    private static String timeline(Job job) {
        return job.timeline().stream()
                .map(moment -> moment.step() + " +" + Math.max(0, moment.timeMs() - job.createMs()) + "ms")
                .collect(Collectors.joining(", "));
    }

    private static String segments(Job job) {
        return job.invocations().stream()
                .filter(invocation -> invocation.segmentUuid() != null)
                .map(invocation -> invocation.segmentUuid()
                        + (job.cleanup() == DiscardState.NOT_REQUIRED
                                ? ""
                                : " (" + invocation.removedBytes() + " bytes removed)"))
                .collect(Collectors.joining(", "));
    }

    private static JobColumn of(String name, Function<Job, Object> value) {
        return new JobColumn(name, (view, zone) -> value.apply(view.job()).toString());
    }

    private static JobColumn optional(String name, Function<Job, Optional<?>> value) {
        return of(name, job -> value.apply(job).map(Object::toString).orElse(""));
    }

    private static JobColumn flag(String name, Predicate<Job> value) {
        return of(name, job -> value.test(job) ? "YES" : "NO");
    }

    private static JobColumn time(String name, Function<Job, Optional<Long>> millis) {
        return new JobColumn(
                name,
                (view, zone) -> millis.apply(view.job())
                        .map(ms -> TIME.format(Instant.ofEpochMilli(ms).atZone(zone)))
                        .orElse(""));
    }

    private static boolean is(Job job, ResultCode code) {
        return job.result() != null && job.result().code() == code;
    }

    private static Optional<JobResult> result(Job job) {
        return Optional.ofNullable(job.result());
    }

    private static Optional<ForceRelease> release(Job job) {
        return Optional.ofNullable(job.release());
    }

    private static Optional<IndexPlan.Definition> definition(Job job) {
        return job.plan() instanceof IndexPlan plan ? Optional.ofNullable(plan.definition()) : Optional.empty();
    }

    private static boolean isConditional(Job job) {
        return job.plan() instanceof IndexPlan plan && plan.conditional();
    }

    private static Optional<Invocation> latest(Job job) {
        return job.invocations().stream().reduce((earlier, later) -> later);
    }
}
