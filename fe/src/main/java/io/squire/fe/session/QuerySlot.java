package io.squire.fe.session;

import io.squire.fe.state.Account;
import io.squire.fe.state.UserLimit;
import org.jspecify.annotations.Nullable;

/** Makes a statement count towards max_query_instances, from when it first asks a backend for rows until it ends. */
final class QuerySlot implements AutoCloseable {
    private final UserQuotas quotas;
    private UserQuotas.@Nullable Permit permit;

    QuerySlot(UserQuotas quotas) {
        this.quotas = quotas;
    }

    void take(Account user) {
        if (permit == null) {
            permit = quotas.acquire(user, UserLimit.MAX_QUERY_INSTANCES);
        }
    }

    @Override
    public void close() {
        if (permit != null) {
            permit.release();
        }
    }
}
