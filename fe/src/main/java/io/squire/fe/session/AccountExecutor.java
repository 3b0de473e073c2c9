package io.squire.fe.session;

import com.google.common.base.Joiner;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.result.Value;
import io.squire.fe.service.Accounts;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Account;
import io.squire.fe.state.Grant;
import io.squire.fe.state.Password;
import io.squire.fe.state.UserLimit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Statements on users and grants. */
final class AccountExecutor implements Handlers.Family {
    private final Accounts accounts;
    private final Collection<Session> sessions;

    AccountExecutor(Accounts accounts, Collection<Session> sessions) {
        this.accounts = accounts;
        this.sessions = sessions;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.CreateUser.class,
                (statement, run) ->
                        accounts.create(run.caller(), statement.user(), statement.password(), statement.ifNotExists()));
        handlers.on(
                Statement.SetPassword.class,
                (statement, run) -> accounts.setPassword(
                        run.caller(),
                        statement.user().orElse(run.user().name()),
                        statement.password(),
                        statement.ifExists()));
        handlers.on(Statement.DropUser.class, this::drop);
        handlers.on(
                Statement.SetProperty.class,
                (statement, run) -> accounts.setLimits(
                        run.caller(), statement.user().orElse(run.user().name()), statement.properties()));
        handlers.on(Statement.ShowProperty.class, this::showLimits);
        handlers.on(
                Statement.Grant.class,
                (statement, run) -> accounts.grant(
                        run.caller(),
                        statement.user(),
                        statement.privileges(),
                        run.state().scope(statement.target())));
        handlers.on(
                Statement.Revoke.class,
                (statement, run) -> accounts.revoke(
                        run.caller(),
                        statement.user(),
                        statement.privileges(),
                        run.state().scope(statement.target())));
        handlers.on(
                Statement.ShowGrants.class,
                (statement, run) -> run.show(
                        listing(List.of(statement.user().map(accounts::get).orElse(run.user())))));
        handlers.on(Statement.ShowAllGrants.class, (statement, run) -> run.show(listing(accounts.list())));
    }

    private void showLimits(Statement.ShowProperty statement, Execution run) {
        Account user = statement.user().map(accounts::get).orElse(run.user());
        run.show(
                Listing.of(
                        List.of(UserLimit.values()),
                        List.of(
                                Field.text("Key", UserLimit::key),
                                Field.text(
                                        "Value",
                                        limit -> user.limit(limit)
                                                .orElse(UserLimit.NONE)
                                                .toString()))),
                statement.filter());
    }

    private void drop(Statement.DropUser statement, Execution run) {
        accounts.drop(run.caller(), statement.user(), statement.ifExists());
        sessions.stream()
                .map(Session::client)
                .filter(client -> client.user().equals(statement.user())
                        && client.id() != run.caller().connectionId())
                .forEach(client -> client.disconnect().run());
    }

    private static Listing listing(List<Account> users) {
        return Listing.of(
                users,
                List.of(
                        Field.text("UserIdentity", user -> "'" + user.name() + "'@'%'"),
                        Field.text("Password", user -> user.password().equals(Password.NONE) ? "No" : "Yes"),
                        grants("GlobalPrivs", 0),
                        grants("CatalogPrivs", 1),
                        grants("DatabasePrivs", 2),
                        grants("TablePrivs", 3)));
    }

    /** As Doris lists them, such as {@code c.db: Select_priv,Alter_priv; c.other: Select_priv}. */
    private static Field<Account> grants(String column, int depth) {
        return new Field<>(Column.text(column), user -> {
            Map<String, String> byScope = user.grants().stream()
                    .filter(grant -> grant.scope().path().size() == depth)
                    .sorted(Comparator.comparing(Grant::privilege))
                    .collect(Collectors.groupingBy(
                            grant -> depth == 0
                                    ? ""
                                    : String.join(".", grant.scope().path()) + ": ",
                            TreeMap::new,
                            Collectors.mapping(
                                    grant -> capitalised(grant.privilege().spelling()), Collectors.joining(","))));
            return byScope.isEmpty()
                    ? Value.none()
                    : Value.of(Joiner.on("; ").withKeyValueSeparator("").join(byScope));
        });
    }

    private static String capitalised(String word) {
        return word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT);
    }
}
