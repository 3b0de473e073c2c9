package io.squire.fe.session;

import io.squire.fe.error.SqlException;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.schema.ServerListings;
import io.squire.fe.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/** Statements that touch nothing but their own session. */
final class VariableExecutor implements Handlers.Family {
    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.SetVariables.class, VariableExecutor::set);
        handlers.on(Statement.ShowVariables.class, VariableExecutor::showVariables);
        handlers.on(
                Statement.ShowCollation.class,
                (statement, run) -> run.show(ServerListings.collations(), statement.filter()));
        handlers.on(
                Statement.ShowTopic.class,
                (statement, run) -> run.show(ServerListings.of(statement.topic()), statement.filter()));
        handlers.on(Statement.ShowWarnings.class, VariableExecutor::showWarnings);
        handlers.on(
                Statement.Prepare.class,
                (statement, run) -> run.state().statements().prepare(statement, run.state()));
        handlers.on(
                Statement.Deallocate.class,
                (statement, run) -> run.state().statements().deallocate(statement.name()));
        // The session has already replaced the outer EXECUTE.
        handlers.on(Statement.Execute.class, (statement, run) -> {
            throw SqlException.generic("A prepared statement cannot itself be an EXECUTE; execute the other directly");
        });
        handlers.on(Statement.NoOp.class, (statement, run) -> {});
    }

    /** A timeout beyond the user's limit is no error, since clients set their own without knowing the limit. */
    private static void set(Statement.SetVariables statement, Execution run) {
        run.state().set(statement.assignments());
        if (run.state().exceedsTimeoutLimit()) {
            run.warn(run.state().timeoutAdvice());
        }
    }

    private static void showVariables(Statement.ShowVariables statement, Execution run) {
        run.show(
                Listing.of(
                        Stream.of(Variable.values())
                                .map(Variable::sqlName)
                                .sorted()
                                .toList(),
                        List.of(
                                Field.text("Variable_name", name -> name),
                                Field.text(
                                        "Value",
                                        name -> run.state()
                                                .variable(name, statement.global())
                                                .text()))),
                statement.filter());
    }

    private static void showWarnings(Statement.ShowWarnings statement, Execution run) {
        run.show(
                Listing.of(
                        run.warnings().list().stream()
                                .filter(entry -> entry.error() || !statement.errorsOnly())
                                .toList(),
                        List.of(
                                Field.text("Level", entry -> entry.error() ? "Error" : "Warning"),
                                Field.number("Code", entry -> entry.code().number()),
                                Field.text("Message", Warnings.Entry::message))),
                statement.filter());
    }
}
