package io.squire.fe.state;

import com.google.common.collect.Maps;
import io.squire.common.Spelling;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A user, as journalled, and what the user may do.
 *
 * @param id never given out twice, so that a session of a dropped user gains nothing from a namesake
 * @param limits absent without a limit, and so always below format level 3
 */
public record Account(
        long id,
        String name,
        Password password,
        List<Grant> grants,
        @Nullable Map<UserLimit, Integer> limits) {
    public static final Account ROOT =
            new Account(0, "root", Password.NONE, List.of(new Grant(Privilege.ADMIN, Scope.GLOBAL)), null);

    public Account {
        grants = List.copyOf(grants);
        limits = limits == null || limits.isEmpty() ? null : Maps.immutableEnumMap(limits);
    }

    public Optional<Integer> limit(UserLimit kind) {
        return Optional.ofNullable(limits).map(all -> all.get(kind));
    }

    public boolean has(Privilege privilege, Scope scope) {
        return grants.stream()
                .anyMatch(grant ->
                        grant.privilege().includes(privilege) && grant.scope().contains(scope));
    }

    public boolean administersAll() {
        return has(Privilege.ADMIN, Scope.GLOBAL);
    }

    /** Whether the scope may be listed and entered, which a grant on anything inside it also allows. */
    public boolean sees(Scope scope) {
        return grants.stream().anyMatch(grant -> grant.scope().contains(scope) || scope.contains(grant.scope()));
    }

    /** Whether each table that the user sees stands among tables that the user sees too. */
    public boolean seesWholeDatabases() {
        return grants.stream()
                .filter(grant -> grant.scope().isTable())
                .allMatch(grant ->
                        has(Privilege.SHOW, new Scope(grant.scope().path().subList(0, 2))));
    }

    public void require(Privilege privilege, Scope scope) {
        if (!has(privilege, scope)) {
            throw denial(privilege, scope);
        }
    }

    public void requireSight(Scope scope) {
        if (!sees(scope)) {
            throw denial(Privilege.SHOW, scope);
        }
    }

    public Account with(Password changed) {
        return new Account(id, name, changed, grants, limits);
    }

    public Account with(List<Grant> changed) {
        return new Account(id, name, password, changed, limits);
    }

    /** An empty value removes the limit. */
    public Account with(UserLimit kind, Optional<Integer> value) {
        Map<UserLimit, Integer> changed = new HashMap<>(Objects.requireNonNullElse(limits, Map.of()));
        changed.compute(kind, (key, old) -> value.orElse(null));
        return new Account(id, name, password, grants, changed);
    }

    private SqlException denial(Privilege privilege, Scope scope) {
        ErrorCode code = scope.equals(Scope.GLOBAL)
                ? ErrorCode.PRIVILEGE_NEEDED
                : scope.isTable() ? ErrorCode.TABLE_ACCESS_DENIED : ErrorCode.DATABASE_ACCESS_DENIED;
        return new SqlException(
                code,
                "Access denied for user '%s'; an administrator can run GRANT %s ON %s TO %s"
                        .formatted(name, privilege.spelling(), scope, Spelling.quoted(name)));
    }
}
