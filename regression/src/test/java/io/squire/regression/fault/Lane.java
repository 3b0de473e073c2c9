package io.squire.regression.fault;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.data.Datasets;
import io.squire.regression.s3.StoreServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** One cluster that takes faults from a shared queue, one after another. */
final class Lane implements Callable<List<Outcome>> {
    private static final int MAX_ATTEMPTS = 8;

    private final Path root;
    private final Optional<StoreServer> store;
    private final Queue<Fault> faults;
    private final List<Outcome> outcomes = new ArrayList<>();
    private final Map<String, Long> judgedVersions = new HashMap<>();

    Lane(Path root, Optional<StoreServer> store, Queue<Fault> faults) {
        this.store = store;
        this.root = root;
        this.faults = faults;
    }

    @Override
    public List<Outcome> call() throws Exception {
        String timeout = Long.toString(Trial.TIMEOUT.toSeconds());
        // With a second backend, a job is settled while its own backend is frozen and its committer still lives.
        try (Cluster cluster = Cluster.start(
                root,
                options -> options.backends(2)
                        .fe("heartbeat_timeout_second", timeout)
                        .be("lance_index_worker_silence_second", timeout))) {
            Site site = Site.of(cluster, store, root.getFileName().toString());
            for (Fault fault = faults.poll(); fault != null; fault = faults.poll()) {
                strike(site, fault);
            }
            return outcomes.stream()
                    .map(outcome -> withLateWrites(site, outcome))
                    .toList();
        }
    }

    private void strike(Site site, Fault fault) throws Exception {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            // Another seed, or a compaction would spoil the build again.
            Outcome outcome = tryOnce(site, fault.reseeded(attempt));
            outcomes.add(outcome);
            System.out.println(outcome);
            if (outcome.struck() || !outcome.problems().isEmpty()) {
                return;
            }
        }
    }

    private Outcome tryOnce(Site site, Fault fault) throws Exception {
        String table = root.getFileName() + "_" + outcomes.size();
        try {
            Outcome outcome = new Trial(site, fault, table).run();
            judgedVersions.put(table, Datasets.version(site.dataset(table)));
            return outcome;
        } catch (ConditionTimeoutException e) {
            return new Outcome(
                    fault,
                    table,
                    true,
                    false,
                    Answer.CONNECTION_LOST,
                    "stuck",
                    Duration.ZERO,
                    List.of(String.valueOf(e.getMessage())));
        }
    }

    /** A verdict must hold for good, not just when it was given. */
    private Outcome withLateWrites(Site site, Outcome outcome) {
        Long judged = judgedVersions.get(outcome.table());
        if (judged == null) {
            return outcome;
        }
        List<Long> late = History.read(site.dataset(outcome.table()), Subject.INDEX, judged)
                .changes();
        return late.isEmpty() ? outcome : outcome.with("the index changed after the verdict, in versions " + late);
    }
}
