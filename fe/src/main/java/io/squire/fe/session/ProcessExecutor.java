package io.squire.fe.session;

import com.google.common.base.Ascii;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Account;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** SHOW PROCESSLIST and KILL. */
final class ProcessExecutor implements Handlers.Family {
    private static final int BRIEF_CHARS = 100;

    private final Map<Long, Session> sessions;
    private final Clock clock;

    private record Seen(
            ClientSession.Client client, Optional<SessionState.Database> database, Session.Activity activity) {}

    ProcessExecutor(Map<Long, Session> sessions, Clock clock) {
        this.sessions = sessions;
        this.clock = clock;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.ShowProcesslist.class, this::show);
        handlers.on(Statement.Kill.class, (statement, run) -> kill(statement, run.user()));
    }

    private void show(Statement.ShowProcesslist statement, Execution run) {
        List<Seen> all = sessions.values().stream()
                .filter(session -> controls(run.user(), session))
                .map(session -> new Seen(session.client(), session.state().current(), session.activity()))
                .toList();
        run.show(Listing.of(
                all,
                List.of(
                        Field.number("Id", seen -> seen.client().id()),
                        Field.text("User", seen -> seen.client().user()),
                        Field.text("Host", seen -> seen.client().address()),
                        Field.text(
                                "Catalog",
                                seen -> seen.database()
                                        .map(SessionState.Database::catalog)
                                        .orElse("")),
                        Field.text(
                                "Db",
                                seen -> seen.database()
                                        .map(SessionState.Database::name)
                                        .orElse("")),
                        Field.text("Command", seen -> seen.activity().budget().isPresent() ? "Query" : "Sleep"),
                        Field.number(
                                "Time",
                                seen -> Duration.ofMillis(
                                                clock.millis() - seen.activity().sinceMs())
                                        .toSeconds()),
                        Field.text(
                                "Info",
                                seen -> statement.full()
                                        ? seen.activity().text()
                                        : Ascii.truncate(seen.activity().text(), BRIEF_CHARS, "...")))));
    }

    private static boolean controls(Account user, Session session) {
        return session.client().account() == user.id() || user.administersAll();
    }

    private void kill(Statement.Kill statement, Account user) {
        Session victim = sessions.get(statement.connection());
        if (victim == null) {
            throw new SqlException(
                    ErrorCode.NO_SUCH_THREAD,
                    "Unknown connection id " + statement.connection() + "; see SHOW PROCESSLIST");
        }
        if (!controls(user, victim)) {
            throw new SqlException(
                    ErrorCode.KILL_DENIED,
                    "Connection " + statement.connection() + " is another user's; only ADMIN on *.*.* can end it");
        }
        victim.cancel();
        if (!statement.queryOnly()) {
            victim.client().disconnect().run();
        }
    }
}
