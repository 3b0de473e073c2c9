package io.squire.fe.journal;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.audit.Caller;
import io.squire.fe.error.SqlException;
import io.squire.fe.time.Budget;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Audits and journals the changes that statements make to catalogs and users. Thread-safe. */
public final class Editor {
    private final Journal journal;
    private final AuditLog audit;
    private final Lock changing = new ReentrantLock();

    public Editor(Journal journal, AuditLog audit) {
        this.journal = journal;
        this.audit = audit;
    }

    /**
     * One change at a time, so that each is decided on the result of the last.
     *
     * @param check the statement that shows whether the change was saved
     */
    public void edit(Caller caller, String statement, String check, Supplier<Optional<Change>> decide) {
        audit.statement(caller, statement, () -> {
            while (!Uninterruptibles.tryLockUninterruptibly(changing, Duration.ofMillis(50))) {
                caller.budget().check();
            }
            try {
                decide.get().ifPresent(change -> commit(change, check, caller.budget()));
            } finally {
                changing.unlock();
            }
            return true;
        });
    }

    private void commit(Change change, String check, Budget budget) {
        budget.check();
        journal.failure().ifPresent(failure -> {
            throw SqlException.generic("Nothing was changed. " + failure);
        });
        CompletableFuture<Journal.Receipt> write = journal.append(change);
        if (!budget.waitFor(write) || write.join() instanceof Journal.Receipt.InDoubt) {
            throw SqlException.generic("The change may or may not have been saved; check with " + check + ". "
                    + journal.failure().orElse("The statement ended before the journal answered."));
        }
        if (write.join() instanceof Journal.Receipt.Refused refused) {
            throw SqlException.generic(refused.reason());
        }
    }
}
