package io.squire.fe.job;

import com.google.common.collect.Lists;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Change;
import io.squire.fe.state.Job;
import java.util.List;
import java.util.stream.IntStream;

/** Removes finished jobs from the journal when they are too old or too many. */
final class JobExpiry {
    private static final int MAX_PER_RECORD = 10_000;

    private final Services services;

    JobExpiry(Services services) {
        this.services = services;
    }

    void sweep() {
        long cutoff =
                services.now() - services.config().get(FeConfig.KEEP_FINISHED).toMillis();
        List<Job> finished =
                services.jobs().list().stream().filter(Job::finished).toList();
        int surplus = finished.size() - services.config().get(FeConfig.KEEP_FINISHED_COUNT);
        List<Long> ids = IntStream.range(0, finished.size())
                .filter(i -> i < surplus || finished.get(i).updateMs() < cutoff)
                .mapToObj(i -> finished.get(i).id())
                .toList();
        // A failed write is the journal's to report.
        Lists.partition(ids, MAX_PER_RECORD)
                .forEach(part -> services.loop()
                        .when(services.journal().append(new Change.JobsExpired(List.copyOf(part))), receipt -> {}));
        services.loop().schedule(services.config().get(FeConfig.CLEAN_INTERVAL).toMillis(), this::sweep);
    }
}
