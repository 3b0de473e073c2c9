package io.squire.be.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** What DuckDB has beyond JDBC. Its classes live in a loader of their own, so the calls are by reflection. */
final class DuckDb {
    private static final long BATCH_ROWS = 2048;
    private static final long LARGE_ROWS = 10_000;

    private DuckDb() {}

    /** A database in memory that touches no file and no network, and whose settings cannot change. */
    static Connection open(long memoryBytes) throws SQLException {
        Properties settings = new Properties();
        Stream.of(
                        "enable_external_access",
                        "autoinstall_known_extensions",
                        "autoload_known_extensions",
                        "allow_community_extensions",
                        "allow_persistent_secrets",
                        "ieee_floating_point_ops")
                .forEach(name -> settings.setProperty(name, "false"));
        settings.setProperty("temp_directory", "");
        settings.setProperty("memory_limit", memoryBytes + "B");
        settings.setProperty("jdbc_stream_results", "true");
        // One query's failure must not end the others.
        settings.setProperty("disable_database_invalidation", "true");
        Connection database = DuckDbLoader.driver().connect("jdbc:duckdb:", settings);
        try (Statement statement = database.createStatement()) {
            // These would read an input twice, or take two inputs for the same.
            statement.execute("SET disabled_optimizers = 'window_self_join,common_subplan,late_materialization'");
            statement.execute("SET lock_configuration = true");
        } catch (SQLException e) {
            database.close();
            throw e;
        }
        return database;
    }

    /** Another connection to the same database. What is registered on it, only it sees. */
    static Connection connect(Connection database) throws SQLException {
        return (Connection) requireNonNull(call(database, "duplicate", List.of()));
    }

    /**
     * DuckDB takes every stream for one row, and so might hash the larger side of a join. A large one therefore gets an
     * empty tail whose size the planner overestimates.
     */
    static void register(Connection connection, String name, ArrowArrayStream stream, long mostRows)
            throws SQLException {
        boolean large = mostRows >= LARGE_ROWS;
        call(
                connection,
                "registerArrowStream",
                List.of(String.class, Object.class),
                large ? name + "_rows" : name,
                stream);
        if (large) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("CREATE TEMP VIEW " + name + " AS SELECT * FROM " + name + "_rows UNION ALL BY NAME"
                        + " SELECT NULL AS \"nothing\" FROM range(" + mostRows / 10 + ") tail(i) WHERE i < 0");
            }
        }
    }

    static ArrowReader batches(ResultSet result, BufferAllocator allocator) throws SQLException {
        return (ArrowReader) requireNonNull(
                call(result, "arrowExportStream", List.of(Object.class, long.class), allocator, BATCH_ROWS));
    }

    /** Statement.cancel does nothing while a result is being fetched, which is when a streaming query does its work. */
    static void interrupt(Connection connection) throws SQLException {
        Lock lock;
        try {
            Field field = connection.getClass().getDeclaredField("connRefLock");
            field.setAccessible(true);
            lock = (Lock) field.get(connection);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("DuckDB's driver has no connRefLock", e);
        }
        // The driver demands its lock, which it holds itself only while it plans.
        lock.lock();
        try {
            call(connection, "interrupt", List.of());
        } finally {
            lock.unlock();
        }
    }

    @CanIgnoreReturnValue
    private static @Nullable Object call(Object target, String name, List<Class<?>> parameters, Object... arguments)
            throws SQLException {
        try {
            Method method = target.getClass().getDeclaredMethod(name, parameters.toArray(Class<?>[]::new));
            method.setAccessible(true);
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            Throwable cause = Throwables.getRootCause(e);
            throw new SQLException(cause.getMessage(), cause);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("DuckDB's driver has no " + name, e);
        }
    }
}
