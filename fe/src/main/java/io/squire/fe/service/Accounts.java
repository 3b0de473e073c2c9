package io.squire.fe.service;

import com.google.common.base.CharMatcher;
import io.squire.common.Spelling;
import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.Editor;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.sql.Property;
import io.squire.fe.state.Account;
import io.squire.fe.state.Change;
import io.squire.fe.state.Grant;
import io.squire.fe.state.Password;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import io.squire.fe.state.UserLimit;
import io.squire.fe.time.Budget;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes users and grants. Whether the caller may do so has been checked before. Thread-safe. */
public final class Accounts {
    private static final CharMatcher WILDCARD = CharMatcher.anyOf("%*\\");
    private static final int MAX_USERS = 10_000;
    private static final int MAX_GRANTS = 1024;
    private static final int MAX_NAME_CHARS = 1024;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{Nd}_][\\p{L}\\p{Nd}_.@-]{0,63}");

    private final Services services;
    private final Editor editor;

    public Accounts(Services services, Editor editor) {
        this.services = services;
        this.editor = editor;
    }

    public List<Account> list() {
        return services.state().users().list();
    }

    public Optional<Account> find(String name) {
        return services.state().users().find(name);
    }

    public Account get(String name) {
        return find(name).orElseThrow(() -> failed("There is no user '" + name + "'; see SHOW ALL GRANTS"));
    }

    public void create(Caller caller, String name, Password password, boolean ifNotExists) {
        edit(caller, "CREATE USER " + name, () -> {
            if (!NAME.matcher(name).matches()) {
                throw failed(
                        "A user name has up to 64 letters, digits and _ . @ -, and starts with none of the last three; '"
                                + name + "' does not");
            }
            if (find(name).isPresent()) {
                if (ifNotExists) {
                    return Optional.empty();
                }
                throw failed("User '" + name + "' already exists; use ALTER USER to change the password");
            }
            if (list().size() >= MAX_USERS) {
                throw failed("There are already " + MAX_USERS + " users, which is the limit; drop one");
            }
            return saved(new Account(services.state().users().lastId() + 1, name, password, List.of(), null));
        });
    }

    public void setPassword(Caller caller, String name, Password password, boolean ifExists) {
        edit(caller, "SET PASSWORD FOR " + name, () -> {
            if (!services.config().get(FeConfig.BIND_ADDRESS).isLoopbackAddress()
                    && isRoot(name)
                    && password.equals(Password.NONE)) {
                throw failed("root needs a password while bind_address is beyond loopback");
            }
            return ifExists && find(name).isEmpty()
                    ? Optional.empty()
                    : saved(get(name).with(password));
        });
    }

    /** Sets all of them, or none if one is refused. */
    public void setLimits(Caller caller, String name, List<Property> properties) {
        Map<UserLimit, Optional<Integer>> limits = new EnumMap<>(UserLimit.class);
        for (Property property : properties) {
            UserLimit limit = UserLimit.named(property.key());
            if (limits.put(limit, limit.parse(property.value())) != null) {
                throw SqlException.generic("Property '" + limit.key() + "' is given twice; keep one");
            }
        }
        String audited = limits.entrySet().stream()
                .map(limit -> limit.getKey().key() + "=" + limit.getValue().orElse(UserLimit.NONE))
                .collect(Collectors.joining(", "));
        editor.edit(caller, "SET PROPERTY FOR " + name + " " + audited, "SHOW PROPERTY", () -> {
            if (isRoot(name)) {
                throw failed("root cannot be limited; create a user for the application, and limit that one");
            }
            Account account = get(name);
            for (Map.Entry<UserLimit, Optional<Integer>> limit : limits.entrySet()) {
                account = account.with(limit.getKey(), limit.getValue());
            }
            return saved(account);
        });
    }

    public void drop(Caller caller, String name, boolean ifExists) {
        edit(caller, "DROP USER " + name, () -> {
            if (isRoot(name)) {
                throw failed("root cannot be dropped; give it a password instead");
            }
            return ifExists && find(name).isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Change.UserDropped(get(name).name()));
        });
    }

    public void grant(Caller caller, String name, Set<Privilege> privileges, Scope scope) {
        edit(caller, "GRANT " + privileges + " ON " + scope + " TO " + name, () -> {
            // Databases and tables come and go with outside writers, so only the catalog has to exist.
            scope.path().stream().findFirst().ifPresent(services.state().catalogs()::get);
            if (scope.path().stream().anyMatch(part -> part.length() > MAX_NAME_CHARS)) {
                throw SqlException.generic("A name in a grant has at most " + MAX_NAME_CHARS + " characters");
            }
            requireNoPattern(scope, caller.budget());
            Account account = get(name);
            List<Grant> grants = Stream.concat(account.grants().stream(), grants(privileges, scope).stream())
                    .distinct()
                    .toList();
            if (grants.size() > MAX_GRANTS) {
                throw failed(
                        "A user has at most " + MAX_GRANTS + " grants; grant on the database instead of its tables");
            }
            return saved(account.with(grants));
        });
    }

    public void revoke(Caller caller, String name, Set<Privilege> privileges, Scope scope) {
        edit(caller, "REVOKE " + privileges + " ON " + scope + " FROM " + name, () -> {
            if (isRoot(name)) {
                throw failed("root always has every privilege");
            }
            Account account = get(name);
            List<Grant> kept = new ArrayList<>(account.grants());
            if (!kept.removeAll(grants(privileges, scope))) {
                throw new SqlException(
                        ErrorCode.NO_SUCH_GRANT,
                        "User '" + name + "' has no such grant on " + scope
                                + "; a grant is revoked on the scope that it was given on, see SHOW GRANTS FOR "
                                + Spelling.quoted(name));
            }
            return saved(account.with(kept));
        });
    }

    /** Names in a grant are compared exactly, so one with MySQL's wildcards or their escapes would cover nothing. */
    private void requireNoPattern(Scope scope, Budget budget) {
        List<String> path = scope.path();
        if (path.stream().noneMatch(WILDCARD::matchesAnyOf)
                || (services.metadata().databases(path.get(0), budget).contains(path.get(1))
                        && (path.size() == 2
                                || services.metadata()
                                        .tables(path.get(0), path.get(1), budget)
                                        .contains(path.get(2))))) {
            return;
        }
        throw SqlException.generic("A name in a grant is not a pattern, and nothing is named " + scope
                + "; grant on each table by its exact name, or put the tables in one database and grant on database.*");
    }

    private void edit(Caller caller, String statement, Supplier<Optional<Change>> decide) {
        editor.edit(caller, statement, "SHOW ALL GRANTS", decide);
    }

    private static List<Grant> grants(Set<Privilege> privileges, Scope scope) {
        return privileges.stream()
                .sorted()
                .map(privilege -> new Grant(privilege, scope))
                .toList();
    }

    private static Optional<Change> saved(Account account) {
        return Optional.of(new Change.UserSaved(account));
    }

    private static boolean isRoot(String name) {
        return name.equals(Account.ROOT.name());
    }

    private static SqlException failed(String message) {
        return new SqlException(ErrorCode.USER_OPERATION_FAILED, message);
    }
}
