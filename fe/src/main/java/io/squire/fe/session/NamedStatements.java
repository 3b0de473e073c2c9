package io.squire.fe.session;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Parameter;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Template;

/** PREPARE, EXECUTE and DEALLOCATE in SQL, for shells, which cannot use the binary protocol. One for each session. */
final class NamedStatements {
    private static final NamedValues NONE = new NamedValues("statements from PREPARE");

    private NamedValues texts = NONE;

    void prepare(Statement.Prepare statement, Environment environment) {
        String text = Evaluator.constant(statement.text(), environment).text();
        SqlText.prepare(text);
        texts = texts.with(statement.name(), Value.of(text));
    }

    /** The statement that an EXECUTE stands for, which is then checked and run like any other. */
    Statement resolve(Statement.Execute statement, Environment environment, StatementTrace trace) {
        String text = text(statement.name());
        int needed = SqlText.prepare(text);
        if (needed != statement.arguments().size()) {
            throw new SqlException(
                    ErrorCode.WRONG_ARGUMENTS,
                    "Statement '%s' needs %d values after USING, but got %d"
                            .formatted(
                                    statement.name(),
                                    needed,
                                    statement.arguments().size()));
        }
        return trace.parse(
                new Template(text),
                statement.arguments().stream()
                        .map(argument -> parameter(Evaluator.constant(argument, environment)))
                        .toList());
    }

    void deallocate(String name) {
        text(name);
        texts = texts.with(name, Value.none());
    }

    void clear() {
        texts = NONE;
    }

    @CanIgnoreReturnValue
    private String text(String name) {
        Value text = texts.get(name);
        if (text.isNull()) {
            throw new SqlException(
                    ErrorCode.UNKNOWN_PREPARED_STATEMENT,
                    "There is no prepared statement '" + name + "'; PREPARE it first");
        }
        return text.text();
    }

    private static Parameter parameter(Value value) {
        if (value.isNumber()) {
            return new Parameter.Numeral(value.toNumber());
        }
        return value.isNull() ? new Parameter.Null() : new Parameter.Text(value.text());
    }
}
