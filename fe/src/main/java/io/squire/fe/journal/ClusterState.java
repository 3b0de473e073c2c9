package io.squire.fe.journal;

import com.google.common.collect.ImmutableSortedMap;
import io.squire.fe.auth.Account;
import io.squire.fe.auth.AccountTable;
import io.squire.fe.backend.BackendRole;
import io.squire.fe.catalog.Catalog;
import io.squire.fe.catalog.CatalogTable;
import io.squire.fe.job.Job;
import io.squire.fe.job.JobState;
import io.squire.fe.job.JobTable;
import io.squire.fe.upkeep.KeptIndex;
import io.squire.fe.upkeep.KeptIndexes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Everything durable. Replay and live traffic change it only through {@link #apply}, on one thread. */
public final class ClusterState {
    /** The refusal of an edit that another came before. Deciding again is safe. */
    public static final String OVERTAKEN = "Another change came first; run the statement again";

    private final CatalogTable catalogs = new CatalogTable();
    private final JobTable jobs = new JobTable();
    private final AccountTable users = new AccountTable();
    private final KeptIndexes kept = new KeptIndexes();
    private volatile ImmutableSortedMap<String, BackendRole> backends = ImmutableSortedMap.of();
    private final AtomicLong edits = new AtomicLong();

    /** The content of a snapshot. The last ids are kept so that none is given out twice. */
    public record Image(
            List<Catalog> catalogs,
            long lastCatalogId,
            List<Job> jobs,
            long lastJobId,
            List<Account> users,
            long lastUserId,
            Map<String, BackendRole> backends,
            long edits,
            List<KeptIndex> indexes) {}

    /** By address. These overrule the list in fe.conf. */
    public ImmutableSortedMap<String, BackendRole> backends() {
        return backends;
    }

    /** Read it before deciding a {@link Change.Edit}. */
    public long edits() {
        return edits.get();
    }

    public AccountTable users() {
        return users;
    }

    public CatalogTable catalogs() {
        return catalogs;
    }

    public KeptIndexes kept() {
        return kept;
    }

    public JobTable jobs() {
        return jobs;
    }

    /** Depends only on earlier changes, so that every replay refuses the same ones. */
    public synchronized Journal.Receipt apply(Change change) {
        if (change instanceof Change.InTerm decided) {
            return apply(decided.change());
        }
        if (change instanceof Change.Edit edit) {
            if (edit.after() != edits.get()) {
                return new Journal.Receipt.Refused(OVERTAKEN);
            }
            // Counted last, so that whoever reads the new count decides on the new state.
            Journal.Receipt receipt = apply(edit.change());
            edits.incrementAndGet();
            return receipt;
        }
        Optional<String> objection = objection(change);
        if (objection.isPresent()) {
            return new Journal.Receipt.Refused(objection.get());
        }
        if (change instanceof Change.CatalogSaved saved) {
            if (moves(saved.catalog())) {
                kept.removeWithin(saved.catalog().name());
            }
            catalogs.put(saved.catalog());
        } else if (change instanceof Change.CatalogDropped dropped) {
            users.revokeWithin(dropped.name());
            kept.removeWithin(dropped.name());
            catalogs.remove(dropped.name());
        } else if (change instanceof Change.BackendSet set) {
            Map<String, BackendRole> next = new HashMap<>(backends);
            next.put(set.address(), set.role());
            backends = ImmutableSortedMap.copyOf(next);
        } else if (change instanceof Change.JobsRestored restored) {
            restored.jobs().forEach(jobs::put);
            jobs.skipIdsTo(restored.lastId());
        } else if (change instanceof Change.UserSaved saved) {
            users.put(saved.user());
        } else if (change instanceof Change.UserDropped dropped) {
            users.remove(dropped.name());
        } else if (change instanceof Change.JobSaved saved) {
            save(saved.job());
        } else if (change instanceof Change.IndexRestored restored) {
            kept.put(restored.index());
        } else if (change instanceof Change.PolicySet set) {
            kept.setPolicy(set.index());
        } else if (change instanceof Change.IndexChecked checked) {
            kept.addReading(checked.index(), checked.reading());
        } else if (change instanceof Change.IndexForgotten forgotten) {
            kept.remove(forgotten.index().uri(), forgotten.index().name());
        } else {
            ((Change.JobsExpired) change).ids().forEach(jobs::expire);
        }
        return new Journal.Receipt.Applied();
    }

    public synchronized Image image() {
        return new Image(
                catalogs.list(),
                catalogs.lastId(),
                jobs.list(),
                jobs.lastId(),
                users.list(),
                users.lastId(),
                backends,
                edits.get(),
                kept.list());
    }

    public synchronized void restore(Image image) {
        kept.restore(image.indexes());
        catalogs.restore(image.catalogs(), image.lastCatalogId());
        jobs.restore(image.jobs(), image.lastJobId());
        users.restore(image.users(), image.lastUserId());
        backends = ImmutableSortedMap.copyOf(image.backends());
        edits.set(image.edits());
    }

    /** The index comes first: whoever sees the outcome must also see what it did. */
    private void save(Job job) {
        boolean decided = job.state() == JobState.COMMITTED || job.state() == JobState.NOT_COMMITTED;
        if (decided
                && jobs.find(job.id()).filter(old -> old.state() != job.state()).isPresent()) {
            kept.decided(job);
        }
        jobs.put(job);
    }

    private boolean moves(Catalog catalog) {
        return catalogs.find(catalog.name())
                .filter(old -> !old.location().equals(catalog.location()))
                .isPresent();
    }

    private Optional<String> inUse(KeptIndex index) {
        KeptIndexes.Key key = new KeptIndexes.Key(index.uri(), index.name());
        return jobs.unfinished().stream()
                .filter(job -> job.unresolved()
                        && key.equals(
                                new KeptIndexes.Key(job.plan().uri(), job.plan().name())))
                .findFirst()
                .map(job -> "Index '%s' is being changed by job %d; try again after WAIT LANCE INDEX JOB %d"
                        .formatted(index.name(), job.id(), job.id()));
    }

    private Optional<String> objection(Change change) {
        if (change instanceof Change.CatalogSaved saved) {
            return moves(saved.catalog()) ? inUse(saved.catalog().name(), "moved") : Optional.empty();
        }
        if (change instanceof Change.IndexForgotten forgotten) {
            KeptIndex index = forgotten.index();
            return kept.find(index.uri(), index.name()).equals(Optional.of(index))
                    ? inUse(index)
                    : Optional.of(OVERTAKEN);
        }
        if (change instanceof Change.CatalogDropped dropped) {
            return inUse(dropped.name(), "dropped");
        }
        if (change instanceof Change.JobSaved saved) {
            return jobs.objection(saved.job());
        }
        return Optional.empty();
    }

    private Optional<String> inUse(String catalog, String verb) {
        return jobs.unfinished().stream()
                .filter(job -> job.unresolved() && job.plan().table().catalog().equals(catalog))
                .findFirst()
                .map(job -> "Catalog %s cannot be %s while job %d is %s; wait for the job, cancel it or resolve it"
                        .formatted(catalog, verb, job.id(), job.state()));
    }
}
