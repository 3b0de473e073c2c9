package io.squire.be.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.LongPredicate;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/**
 * The SQL function {@code room_for(bytes)}. DuckDB computes a function for 2,048 rows at once, outside its memory limit and
 * without a chance to interrupt. So SQL first says what each row will take, and this refuses a sum that has no room.
 */
final class RoomCheck {
    static final String REFUSAL = "No room for the values";

    /** Less is not worth a look at the process. */
    private static final long SMALL_BYTES = 32 << 20;

    private RoomCheck() {}

    static void register(Connection database, LongPredicate hasRoom) throws SQLException {
        for (boolean everyRow : List.of(false, true)) {
            try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
                function.withName(everyRow ? "room_for_each" : "room_for")
                        .withParameter(DuckDBColumnType.DOUBLE)
                        .withReturnType(DuckDBColumnType.BOOLEAN)
                        .withVectorizedFunction((rows, result) -> check(rows.vector(0), result, hasRoom));
                // Otherwise it is asked only once about a value that all rows share.
                (everyRow ? function.withVolatile() : function).register(database);
            }
        }
    }

    private static void check(DuckDBReadableVector sizes, DuckDBWritableVector result, LongPredicate hasRoom) {
        double bytes = 0;
        for (long row = 0; row < sizes.rowCount(); row++) {
            bytes += Math.max(0, sizes.getDouble(row, 0));
            result.setBoolean(row, true);
        }
        // Buffers grow by doubling.
        if (bytes > SMALL_BYTES && !hasRoom.test((long) (2 * bytes))) {
            throw new IllegalStateException(REFUSAL);
        }
    }
}
