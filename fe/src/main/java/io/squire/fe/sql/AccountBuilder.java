package io.squire.fe.sql;

import com.google.common.collect.Sets;
import io.squire.fe.sql.grammar.SqlBaseVisitor;
import io.squire.fe.sql.grammar.SqlParser;
import io.squire.fe.state.Password;
import io.squire.fe.state.Privilege;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns the parse tree of a statement on users or grants into a {@link Statement}. */
final class AccountBuilder extends SqlBaseVisitor<Statement> {
    private static final int MAX_LEVELS = 3;

    @Override
    public Statement visitCreateUser(SqlParser.CreateUserContext context) {
        return new Statement.CreateUser(
                user(context.user()),
                context.STRING() == null ? Password.NONE : Password.of(Tokens.string(context.STRING())),
                context.ifNotExists() != null);
    }

    @Override
    public Statement visitAlterUser(SqlParser.AlterUserContext context) {
        return new Statement.SetPassword(
                Optional.of(user(context.user())),
                Password.of(Tokens.string(context.STRING())),
                context.ifExists() != null);
    }

    @Override
    public Statement visitSetPassword(SqlParser.SetPasswordContext context) {
        String text = Tokens.string(context.STRING());
        // Doris would take this for a hash, from which the newer login method cannot be served.
        if (context.OPEN() == null && text.matches("\\*\\p{XDigit}{40}")) {
            throw SyntaxErrors.at(
                    context.STRING().getSymbol(), "a password's hash is not accepted; write PASSWORD('text')");
        }
        return new Statement.SetPassword(
                Optional.ofNullable(context.user()).map(AccountBuilder::user), Password.of(text), false);
    }

    @Override
    public Statement visitSetProperty(SqlParser.SetPropertyContext context) {
        return new Statement.SetProperty(
                Optional.ofNullable(context.user()).map(AccountBuilder::user),
                context.property().stream().map(Tokens::property).toList());
    }

    @Override
    public Statement visitShowProperty(SqlParser.ShowPropertyContext context) {
        return new Statement.ShowProperty(
                Optional.ofNullable(context.user()).map(AccountBuilder::user),
                new QueryBuilder().filter(context.rowFilter()));
    }

    @Override
    public Statement visitDropUser(SqlParser.DropUserContext context) {
        return new Statement.DropUser(user(context.user()), context.ifExists() != null);
    }

    @Override
    public Statement visitGrant(SqlParser.GrantContext context) {
        return new Statement.Grant(
                privileges(context.privileges()), target(context.privileges()), user(context.user()));
    }

    @Override
    public Statement visitRevoke(SqlParser.RevokeContext context) {
        return new Statement.Revoke(
                privileges(context.privileges()), target(context.privileges()), user(context.user()));
    }

    @Override
    public Statement visitShowGrants(SqlParser.ShowGrantsContext context) {
        return context.ALL() != null
                ? new Statement.ShowAllGrants()
                : new Statement.ShowGrants(Optional.ofNullable(context.user())
                        .filter(user -> !user.getText().equalsIgnoreCase("current_user"))
                        .map(AccountBuilder::user));
    }

    @Override
    public Statement visitCreateApiKey(SqlParser.CreateApiKeyContext context) {
        return new Statement.CreateApiKey(
                Tokens.word(context.key), Optional.ofNullable(context.user()).map(AccountBuilder::user));
    }

    @Override
    public Statement visitDropApiKey(SqlParser.DropApiKeyContext context) {
        return new Statement.DropApiKey(Tokens.word(context.key), context.ifExists() != null);
    }

    @Override
    public Statement visitShowApiKeys(SqlParser.ShowApiKeysContext context) {
        return new Statement.ShowApiKeys();
    }

    private static String user(SqlParser.UserContext context) {
        if (context.host != null && !Tokens.word(context.host).equals("%")) {
            throw SyntaxErrors.at(
                    context.host.getStart(), "a user cannot be tied to a host; write '%', or leave the host out");
        }
        return Tokens.word(context.who);
    }

    private static Set<Privilege> privileges(SqlParser.PrivilegesContext context) {
        return context.privilege().stream()
                .flatMap(word -> Privilege.parse(word.getStart().getText()).stream())
                .collect(Sets.toImmutableEnumSet());
    }

    private static Statement.Target target(SqlParser.PrivilegesContext context) {
        List<SqlParser.LevelContext> levels = context.level();
        List<String> names = levels.stream()
                .takeWhile(level -> level.identifier() != null)
                .map(level -> Tokens.identifier(level.identifier()))
                .toList();
        if (levels.size() > MAX_LEVELS
                || levels.stream().skip(names.size()).anyMatch(level -> level.identifier() != null)) {
            throw SyntaxErrors.at(
                    levels.get(0).getStart(),
                    "expected *.*.*, catalog.*.*, catalog.database.* or catalog.database.table");
        }
        return new Statement.Target(names, levels.size() - names.size());
    }
}
