package io.squire.fe.mutation;

import com.google.common.collect.Lists;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.Job;
import io.squire.fe.journal.Change;
import java.util.List;
import java.util.stream.IntStream;

/** Removes finished jobs from the journal when they are too old or too many. */
final class JobExpiry {
    private static final int MAX_PER_RECORD = 10_000;

    private final JobContext context;

    JobExpiry(JobContext context) {
        this.context = context;
    }

    void sweep() {
        long cutoff =
                context.now() - context.config().get(FeConfig.KEEP_FINISHED).toMillis();
        List<Job> finished =
                context.jobs().list().stream().filter(Job::finished).toList();
        int surplus = finished.size() - context.config().get(FeConfig.KEEP_FINISHED_COUNT);
        List<Long> ids = IntStream.range(0, finished.size())
                .filter(i -> i < surplus || finished.get(i).updateMs() < cutoff)
                .mapToObj(i -> finished.get(i).id())
                .toList();
        // A failed write is the journal's to report.
        Lists.partition(ids, MAX_PER_RECORD)
                .forEach(part -> context.loop()
                        .when(context.journal().append(new Change.JobsExpired(List.copyOf(part))), receipt -> {}));
        context.loop().schedule(context.config().get(FeConfig.CLEAN_INTERVAL).toMillis(), this::sweep);
    }
}
