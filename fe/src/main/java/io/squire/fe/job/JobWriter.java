package io.squire.fe.job;

import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobDraft;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Journals the revisions of each job one after another, so that every edit is decided on the durable result of the last.
 * After a failure of the journal nothing goes on, and so nothing more is sent.
 */
final class JobWriter {
    private static final Logger LOG = LoggerFactory.getLogger(JobWriter.class);

    private record Edit(Consumer<JobDraft> decide, Runnable then) {}

    private final Services services;
    private final BiConsumer<Job, Job> onSaved;
    private final Map<Long, Deque<Edit>> queues = new HashMap<>();

    /** @param onSaved is given the revisions before and after */
    JobWriter(Services services, BiConsumer<Job, Job> onSaved) {
        this.services = services;
        this.onSaved = onSaved;
    }

    /** Runs {@code then} once the edit is durable, or has turned out to change nothing. */
    void update(long id, Consumer<JobDraft> decide, Runnable then) {
        Deque<Edit> queue = queues.computeIfAbsent(id, unused -> new ArrayDeque<>());
        queue.add(new Edit(decide, then));
        if (queue.size() == 1) {
            write(id, queue);
        }
    }

    private void write(long id, Deque<Edit> queue) {
        Optional<JobDraft> draft = services.jobs().find(id).map(JobDraft::new);
        draft.ifPresent(queue.element().decide());
        Optional<Job> next = draft.flatMap(edited -> edited.next(services.now()));
        if (next.isEmpty()) {
            services.loop().execute(() -> advance(id, queue));
            return;
        }
        services.loop().when(services.journal().append(new Change.JobSaved(next.get())), receipt -> {
            if (receipt instanceof Answer.Done) {
                audit(draft.orElseThrow().before(), next.get());
                advance(id, queue);
                onSaved.accept(draft.orElseThrow().before(), next.get());
            } else {
                LOG.warn(
                        "Job {} waits for the next leader or start, because its journal write ended as {}",
                        id,
                        receipt);
            }
        });
    }

    private void advance(long id, Deque<Edit> queue) {
        Edit done = queue.remove();
        if (queue.isEmpty()) {
            queues.remove(id);
        } else {
            write(id, queue);
        }
        done.then().run();
    }

    private void audit(Job before, Job after) {
        after.invocations().stream()
                .skip(before.invocations().size())
                .forEach(call -> LOG.info(
                        "Job {} gives {} {} to backend {}", after.id(), call.kind(), call.id(), call.backend()));
        if (after.result() != null && after.state() != before.state()) {
            LOG.info(
                    "Job {} is {}: {}",
                    after.id(),
                    after.state(),
                    after.result().message());
            services.audit().outcome(after, after.result());
        }
        if (after.release() != null && before.release() == null) {
            services.audit().release(after, after.release());
        }
    }
}
