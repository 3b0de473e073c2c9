package io.squire.fe.state;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedMap;
import io.squire.fe.backend.BackendRole;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Everything durable. It changes only through {@link #apply}, on one thread. A snapshot replaces the tables, so nobody keeps one. */
public final class ClusterState {
    private final AtomicLong listingChanges = new AtomicLong();
    private volatile ImmutableSet<String> writtenUris = ImmutableSet.of();
    private final Aliases aliases = new Aliases();
    private static final String OVERTAKEN = "Another change came first; run the statement again";

    private volatile Tables now = new Tables();
    private long revision;

    private static final class Tables {
        private final CatalogTable catalogs = new CatalogTable();
        private final JobTable jobs = new JobTable();
        private final AccountTable users = new AccountTable();
        private final KeptIndexes kept = new KeptIndexes();
        private final UpkeepRules upkeep = new UpkeepRules();
        private final IndexRules rules = new IndexRules();
        private final AtomicLong edits = new AtomicLong();
        private volatile ImmutableSortedMap<String, BackendRole> backends = ImmutableSortedMap.of();
        private volatile int level = 1;
    }

    /** The highest format level that the journal may be written in. */
    public int level() {
        return now.level;
    }

    /** By address. These overrule the list in fe.conf. */
    public ImmutableSortedMap<String, BackendRole> backends() {
        return now.backends;
    }

    /** Read it before deciding a {@link Change.Edit}. */
    public long edits() {
        return now.edits.get();
    }

    /** What is derived from this state holds while the number stays the same. It waits for a change that is under way. */
    public synchronized long revision() {
        return revision;
    }

    public AccountTable users() {
        return now.users;
    }

    public CatalogTable catalogs() {
        return now.catalogs;
    }

    public KeptIndexes kept() {
        return now.kept;
    }

    public UpkeepRules upkeep() {
        return now.upkeep;
    }

    public IndexRules rules() {
        return now.rules;
    }

    public Aliases aliases() {
        return aliases;
    }

    /** What holds for a table's dataset, which the policies of other catalogs may reach too. */
    public Upkeep upkeepOf(TableName table, String uri) {
        Optional<String> store = catalogs().find(table.catalog()).map(Catalog::store);
        return aliases.of(uri).stream()
                // The same URI in another object store is another dataset.
                .filter(alias -> catalogs()
                        .findAt(alias.table().catalog(), alias.catalogLocation())
                        .map(Catalog::store)
                        .equals(store))
                .map(alias -> upkeep().of(alias.table()))
                .reduce(upkeep().of(table), Upkeep::and)
                .compactingByDefault(writtenUris.contains(uri));
    }

    /** Takes the datasets in which the backends' writes have left small fragments. It is not journalled. */
    public void setWritten(Set<String> uris) {
        writtenUris = ImmutableSet.copyOf(uris);
    }

    /** Differs once a statement on any frontend has changed which tables there are. */
    public long listingChanges() {
        return listingChanges.get();
    }

    /** An index's own wins over that of its table. */
    public Optional<Duration> maxLag(TableName table, String uri, String index) {
        return kept().find(uri, index)
                .flatMap(own -> own.policy().maxLag())
                .or(() -> upkeepOf(table, uri).maxLag());
    }

    public JobTable jobs() {
        return now.jobs;
    }

    /** Depends only on earlier changes, so that every replay refuses the same ones. */
    public synchronized Answer apply(Change change) {
        revision++;
        if (change instanceof Change.InTerm decided) {
            return apply(decided.change());
        }
        if (change instanceof Change.Edit edit) {
            if (edit.after() != now.edits.get()) {
                return Answer.refused(OVERTAKEN);
            }
            // Counted last, so that whoever reads the new count decides on the new state.
            Answer receipt = apply(edit.change());
            now.edits.incrementAndGet();
            return receipt;
        }
        Optional<String> objection = objection(change);
        if (objection.isPresent()) {
            return Answer.refused(objection.get());
        }
        if (change instanceof Change.CatalogSaved saved) {
            if (moves(saved.catalog())) {
                now.kept.removeWithin(saved.catalog().name());
                now.upkeep.removeWithin(saved.catalog().name());
                now.rules.removeWithin(saved.catalog().name());
            }
            now.catalogs.put(saved.catalog());
        } else if (change instanceof Change.CatalogDropped dropped) {
            now.users.revokeWithin(dropped.name());
            now.kept.removeWithin(dropped.name());
            now.upkeep.removeWithin(dropped.name());
            now.rules.removeWithin(dropped.name());
            now.catalogs.remove(dropped.name());
        } else if (change instanceof Change.BackendSet set) {
            Map<String, BackendRole> next = new HashMap<>(now.backends);
            next.put(set.address(), set.role());
            now.backends = ImmutableSortedMap.copyOf(next);
        } else if (change instanceof Change.JobsRestored restored) {
            restored.jobs().forEach(now.jobs::put);
            now.jobs.skipIdsTo(restored.lastId());
        } else if (change instanceof Change.LevelRaised raised) {
            now.level = Math.max(level(), raised.level());
        } else if (change instanceof Change.CountersRestored counters) {
            now.catalogs.skipIdsTo(counters.lastCatalogId());
            now.users.skipIdsTo(counters.lastUserId());
            now.edits.set(counters.edits());
        } else if (change instanceof Change.UpkeepSet set) {
            now.upkeep.put(set.scope(), set.upkeep());
        } else if (change instanceof Change.RuleSaved saved) {
            now.rules.put(saved.rule());
        } else if (change instanceof Change.RuleDropped dropped) {
            now.rules.remove(dropped.scope(), dropped.name());
        } else if (change instanceof Change.RuleExempted exempted) {
            now.rules.noteDropped(exempted.table(), exempted.index());
        } else if (change instanceof Change.ApiKeySaved saved) {
            now.users.put(saved.key());
        } else if (change instanceof Change.ApiKeyDropped dropped) {
            now.users.removeKey(dropped.name());
        } else if (change instanceof Change.UserSaved saved) {
            now.users.put(saved.user());
        } else if (change instanceof Change.ListingsChanged) {
            listingChanges.incrementAndGet();
        } else if (change instanceof Change.UserDropped dropped) {
            now.users.remove(dropped.name());
        } else if (change instanceof Change.JobSaved saved) {
            save(saved.job());
        } else if (change instanceof Change.IndexRestored restored) {
            now.kept.put(restored.index());
        } else if (change instanceof Change.PolicySet set) {
            now.kept.setPolicy(set.index());
        } else if (change instanceof Change.IndexChecked checked) {
            now.kept.addReading(checked.index(), checked.reading());
        } else if (change instanceof Change.IndexForgotten forgotten) {
            if (forgotten.withTable() == null) {
                noteDropped(
                        forgotten.index().table(),
                        forgotten.index().uri(),
                        forgotten.index().name());
            }
            now.kept.remove(forgotten.index().uri(), forgotten.index().name());
        } else {
            ((Change.JobsExpired) change).ids().forEach(now.jobs::expire);
        }
        return Answer.done();
    }

    public synchronized Image image() {
        return new Image(
                now.catalogs.list(),
                now.catalogs.lastId(),
                now.jobs.list(),
                now.jobs.lastId(),
                now.users.list(),
                now.users.lastId(),
                now.backends,
                now.edits.get(),
                now.kept.list(),
                level() == 1 ? null : (Integer) level(),
                now.upkeep.size() == 0 ? null : now.upkeep.list(),
                now.users.keys().isEmpty() ? null : now.users.keys(),
                now.rules.catalogs().isEmpty() ? null : now.rules.records());
    }

    /** Statements may be reading, so they see either all of the old state or all of the new. */
    public synchronized void restore(Image image) {
        ClusterState restored = new ClusterState();
        image.records().forEach(restored::apply);
        now = restored.now;
        listingChanges.incrementAndGet();
        revision++;
    }

    /** The index comes first: whoever sees the outcome must also see what it did. */
    private void save(Job job) {
        boolean decided = job.state() == JobState.COMMITTED || job.state() == JobState.NOT_COMMITTED;
        if (decided
                && now.jobs
                        .find(job.id())
                        .filter(old -> old.state() != job.state())
                        .isPresent()) {
            if (job.plan() instanceof IndexPlan plan) {
                if (job.state() == JobState.COMMITTED && plan.operation() == Operation.DROP) {
                    noteDropped(plan.table(), plan.uri(), plan.name());
                } else if (job.state() == JobState.COMMITTED) {
                    now.rules.noteCreated(plan.table(), plan.name());
                }
                now.kept.decided(job, plan);
            } else if (job.state() == JobState.COMMITTED && job.work() != null) {
                Target target = ((TablePlan) job.plan()).target();
                job.work()
                        .indexes()
                        .forEach((name, built) -> now.kept.committed(job, target.index(Operation.BUILD, name), built));
            }
        }
        now.jobs.put(job);
    }

    /** A rule may have built the index under another catalog's name for the table. */
    private void noteDropped(TableName table, String uri, String index) {
        now.rules.noteDropped(table, index);
        now.kept.find(uri, index).ifPresent(kept -> now.rules.noteDropped(kept.table(), index));
    }

    private boolean moves(Catalog catalog) {
        return now.catalogs
                .find(catalog.name())
                .filter(old -> !old.location().equals(catalog.location()))
                .isPresent();
    }

    private Optional<String> inUse(KeptIndex index) {
        Claim claim = Claim.onIndex(index.uri(), index.name());
        return now.jobs.unfinished().stream()
                .filter(job -> job.unresolved() && job.plan().claim().overlaps(claim))
                .findFirst()
                .map(job -> "Index '%s' is being changed by job %d; try again after WAIT LANCE INDEX JOB %d"
                        .formatted(index.name(), job.id(), job.id()));
    }

    /** Why the change would be refused now. */
    public Optional<String> objection(Change change) {
        if (change instanceof Change.CatalogSaved saved) {
            return moves(saved.catalog()) ? inUse(saved.catalog().name(), "moved") : Optional.empty();
        }
        if (change instanceof Change.IndexForgotten forgotten) {
            KeptIndex index = forgotten.index();
            return now.kept.find(index.uri(), index.name()).equals(Optional.of(index))
                    ? inUse(index)
                    : Optional.of(OVERTAKEN);
        }
        if (change instanceof Change.CatalogDropped dropped) {
            return inUse(dropped.name(), "dropped");
        }
        if (change instanceof Change.JobSaved saved) {
            return now.jobs.objection(saved.job());
        }
        return Optional.empty();
    }

    private Optional<String> inUse(String catalog, String verb) {
        return now.jobs.unfinished().stream()
                .filter(job -> job.unresolved() && job.plan().table().catalog().equals(catalog))
                .findFirst()
                .map(job -> "Catalog %s cannot be %s while job %d is %s; wait for the job, cancel it or resolve it"
                        .formatted(catalog, verb, job.id(), job.state()));
    }
}
