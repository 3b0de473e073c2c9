package io.squire.fe.catalog;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.audit.Caller;
import io.squire.fe.error.SqlException;
import io.squire.fe.journal.Change;
import io.squire.fe.journal.Journal;
import io.squire.fe.time.Budget;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** CREATE, ALTER and DROP CATALOG. Thread-safe. */
public final class Catalogs {
    private static final int MAX_CATALOGS = 1024;
    private static final Pattern NAME = Pattern.compile("\\p{L}[\\p{L}\\p{Nd}_-]{0,63}");

    private final CatalogTable table;
    private final Journal journal;
    private final Metadata metadata;
    private final AuditLog audit;
    private final Clock clock;
    private final Lock changing = new ReentrantLock();

    public Catalogs(CatalogTable table, Journal journal, Metadata metadata, AuditLog audit, Clock clock) {
        this.table = table;
        this.journal = journal;
        this.metadata = metadata;
        this.audit = audit;
        this.clock = clock;
    }

    public List<Catalog> list() {
        return table.list();
    }

    public Optional<Catalog> find(String name) {
        return table.find(name);
    }

    /** Throws 1105 if there is none. */
    public Catalog get(String name) {
        return table.get(name);
    }

    public void create(Caller caller, String name, boolean ifNotExists, List<Map.Entry<String, String>> properties) {
        change(caller, "CREATE CATALOG " + name, name, () -> {
            if (!NAME.matcher(name).matches()) {
                throw SqlException.generic(
                        "A catalog name is a letter and up to 63 more letters, digits, _ or -; '" + name + "' is not");
            }
            Catalog catalog = new Catalog(
                    table.lastId() + 1, name, CatalogProperties.merge(Map.of(), properties), clock.millis());
            if (table.find(name).isPresent()) {
                if (ifNotExists) {
                    return Optional.empty();
                }
                throw SqlException.generic("Catalog '" + name + "' already exists; use ALTER CATALOG to change it");
            }
            if (table.list().size() >= MAX_CATALOGS) {
                throw SqlException.generic(
                        "There are already " + MAX_CATALOGS + " catalogs, which is the limit; drop one");
            }
            return Optional.of(saved(catalog, caller.budget()));
        });
    }

    public void alter(Caller caller, String name, List<Map.Entry<String, String>> properties) {
        change(caller, "ALTER CATALOG " + name, name, () -> {
            Catalog old = table.get(name);
            return Optional.of(saved(
                    new Catalog(old.id(), name, CatalogProperties.merge(old.properties(), properties), old.createMs()),
                    caller.budget()));
        });
    }

    public void drop(Caller caller, String name, boolean ifExists) {
        change(
                caller,
                "DROP CATALOG " + name,
                name,
                () -> ifExists && table.find(name).isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Change.CatalogDropped(table.get(name).name())));
    }

    private Change saved(Catalog catalog, Budget budget) {
        if (Boolean.parseBoolean(catalog.properties().get(CatalogProperties.TEST_CONNECTION))) {
            metadata.probe(catalog, budget);
        }
        return new Change.CatalogSaved(catalog);
    }

    /** One change at a time, so that each is decided on the result of the last. */
    private void change(Caller caller, String statement, String name, Supplier<Optional<Change>> decide) {
        audit.statement(caller, statement, () -> {
            while (!Uninterruptibles.tryLockUninterruptibly(changing, Duration.ofMillis(50))) {
                caller.budget().check();
            }
            try {
                decide.get().ifPresent(change -> commit(change, caller.budget()));
            } finally {
                changing.unlock();
                metadata.forget(name);
            }
            return true;
        });
    }

    private void commit(Change change, Budget budget) {
        budget.check();
        journal.failure().ifPresent(failure -> {
            throw SqlException.generic("Nothing was changed. " + failure);
        });
        CompletableFuture<Journal.Receipt> write = journal.append(change);
        if (!budget.waitFor(write) || write.join() instanceof Journal.Receipt.InDoubt) {
            throw SqlException.generic("The change may or may not have been saved; check with SHOW CATALOGS. "
                    + journal.failure().orElse("The statement ended before the journal answered."));
        }
        if (write.join() instanceof Journal.Receipt.Refused refused) {
            throw SqlException.generic(refused.reason());
        }
    }
}
