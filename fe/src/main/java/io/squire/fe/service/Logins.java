package io.squire.fe.service;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Account;
import io.squire.fe.time.Budget;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * Checks passwords, and locks a name for one address after repeated failures, so that nobody can lock a user out from
 * elsewhere. Unknown names are treated alike. Thread-safe.
 */
public final class Logins implements Authenticator {
    private static final int MAX_REMEMBERED = 100_000;
    private static final int MAX_NAME_CHARS = 80;
    private static final Duration FIRST_WAIT = Duration.ofSeconds(20);

    private final Services services;
    private final LeaderLink leader;
    private final Cache<Origin, Failures> failures =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    private record Origin(String user, InetAddress address) {}

    private record Failures(int count, long forgottenAtMs) {}

    public Logins(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
    }

    /**
     * Without a leader the last known users count, so that an operator can still look. A frontend that has not met a
     * leader since its start may not have replayed root's password yet, and lets nobody in.
     */
    @Override
    public void catchUp() {
        if (!leader.inTouch(Budget.start(services.clock(), leader.everInTouch() ? LeaderLink.GRACE : FIRST_WAIT))
                && !leader.everInTouch()) {
            throw SqlException.generic(LeaderLink.NO_LEADER);
        }
    }

    @Override
    public synchronized long authenticate(Attempt attempt) {
        Origin origin = new Origin(Ascii.truncate(attempt.user(), MAX_NAME_CHARS, "..."), attempt.address());
        long now = services.clock().millis();
        Failures earlier = Optional.ofNullable(failures.getIfPresent(origin))
                .filter(known -> known.forgottenAtMs() > now)
                .orElse(new Failures(0, now));
        int limit = services.config().get(FeConfig.MAX_FAILED_LOGINS);
        if (earlier.count() >= limit) {
            throw new SqlException(
                    ErrorCode.ACCOUNT_LOCKED,
                    "Access denied for user '%s' after %d failed logins from this address; try again in %d s"
                            .formatted(origin.user(), earlier.count(), (earlier.forgottenAtMs() - now + 999) / 1000));
        }
        Optional<Account> proven =
                services.state().users().find(attempt.user()).filter(account -> proves(attempt, account));
        if (proven.isPresent()) {
            failures.invalidate(origin);
            return proven.get().id();
        }
        failures.put(
                origin,
                new Failures(
                        earlier.count() + 1,
                        now + services.config().get(FeConfig.LOGIN_LOCK).toMillis()));
        if (earlier.count() + 1 == limit) {
            services.audit().lockedOut(origin.user(), origin.address().getHostAddress());
        }
        throw new SqlException(
                ErrorCode.ACCESS_DENIED,
                "Access denied for user '%s' (using password: %s); check the name and the password"
                        .formatted(origin.user(), attempt.proof().length > 0 ? "YES" : "NO"));
    }

    private boolean proves(Attempt attempt, Account account) {
        return account.password().provenBy(attempt.method(), attempt.nonce(), attempt.proof())
                || (services.config().get(FeConfig.SKIP_LOCAL_ROOT_AUTH)
                        && account.id() == Account.ROOT.id()
                        && attempt.address().isLoopbackAddress());
    }
}
