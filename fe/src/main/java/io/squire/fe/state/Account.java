package io.squire.fe.state;

import io.squire.common.Spelling;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.util.List;

/**
 * A user, as journalled, and what the user may do.
 *
 * @param id never given out twice, so that a session of a dropped user gains nothing from a namesake
 */
public record Account(long id, String name, Password password, List<Grant> grants) {
    public static final Account ROOT =
            new Account(0, "root", Password.NONE, List.of(new Grant(Privilege.ADMIN, Scope.GLOBAL)));

    public Account {
        grants = List.copyOf(grants);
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
        return new Account(id, name, changed, grants);
    }

    public Account with(List<Grant> changed) {
        return new Account(id, name, password, changed);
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
