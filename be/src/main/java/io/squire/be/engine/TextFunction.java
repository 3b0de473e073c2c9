package io.squire.be.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;

/** An SQL function from texts to a text, written in Java. It is NULL if an argument is. */
@FunctionalInterface
interface TextFunction {
    /** Empty for NULL. */
    Optional<String> apply(List<String> arguments);

    /** A fault in the user's arguments. DuckDB passes on only the text of an exception, so that carries a mark. */
    final class Refusal extends IllegalArgumentException {
        private static final long serialVersionUID = 1;
        private static final String MARK = "Refused by a function: ";

        Refusal(String reason) {
            super(MARK + reason);
        }

        /** The reason, if DuckDB's message reports a refusal. */
        static Optional<String> in(String message) {
            int at = message.indexOf(MARK);
            return at < 0
                    ? Optional.empty()
                    : message.substring(at + MARK.length()).lines().findFirst();
        }
    }

    static void register(Connection database, String name, int parameters, TextFunction body) throws SQLException {
        try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
            for (int i = 0; i < parameters; i++) {
                function.withParameter(DuckDBColumnType.VARCHAR);
            }
            function.withName(name)
                    .withReturnType(DuckDBColumnType.VARCHAR)
                    .withVectorizedFunction((rows, result) -> {
                        for (long row = 0; row < rows.rowCount(); row++) {
                            List<String> arguments = new ArrayList<>(parameters);
                            for (int i = 0; i < parameters; i++) {
                                DuckDBReadableVector texts = rows.vector(i);
                                if (!texts.isNull(row)) {
                                    arguments.add(texts.getString(row));
                                }
                            }
                            Optional<String> value =
                                    arguments.size() < parameters ? Optional.empty() : body.apply(arguments);
                            if (value.isPresent()) {
                                result.setString(row, value.get());
                            } else {
                                result.setNull(row);
                            }
                        }
                    })
                    .register(database);
        }
    }
}
