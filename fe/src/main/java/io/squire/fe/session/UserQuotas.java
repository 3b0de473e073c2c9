package io.squire.fe.session;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.squire.common.Spelling;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.state.Account;
import io.squire.fe.state.UserLimit;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Counts each user's connections and running queries on this frontend, and refuses one beyond the user's limit. Thread-safe. */
final class UserQuotas {
    private final Duration grace;

    /** Also of users without a limit, so that a limit that is set later counts what is already there. */
    private final Multiset<Use> uses = HashMultiset.create();

    private record Use(long account, UserLimit kind) {}

    /** One connection or query. Releasing it again does nothing. */
    final class Permit {
        private final Use use;
        private boolean released;

        private Permit(Use use) {
            this.use = use;
        }

        void release() {
            synchronized (UserQuotas.this) {
                if (!released) {
                    released = true;
                    uses.remove(use);
                    UserQuotas.this.notifyAll();
                }
            }
        }
    }

    /** @param grace how long to wait for a permit, since a client can learn that its request has ended before its permit is released */
    UserQuotas(Duration grace) {
        this.grace = grace;
    }

    synchronized Permit acquire(Account user, UserLimit kind) {
        Use use = new Use(user.id(), kind);
        int limit = user.limit(kind).orElse(Integer.MAX_VALUE);
        long end = System.nanoTime() + grace.toNanos();
        while (uses.count(use) >= limit) {
            long left = end - System.nanoTime();
            if (left <= 0 || !await(left)) {
                throw new SqlException(
                        ErrorCode.USER_LIMIT_REACHED,
                        "User '%s' has reached the limit %s = %d; try again later, or have an administrator raise it with SET PROPERTY FOR %s"
                                .formatted(user.name(), kind.key(), limit, Spelling.quoted(user.name())));
            }
        }
        uses.add(use);
        return new Permit(use);
    }

    private boolean await(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
