package io.squire.be.engine;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;

/** What DuckDB has beyond JDBC. */
final class DuckDb {
    private static final long BATCH_ROWS = 2048;
    private static final long LARGE_ROWS = 10_000;

    private DuckDb() {}

    /** A database in memory that touches no network, and no file but those to which it spills. Its settings cannot change. */
    static Connection open(Engine.Limits limits) throws SQLException {
        Properties settings = new Properties();
        Stream.of(
                        "enable_external_access",
                        "autoinstall_known_extensions",
                        "autoload_known_extensions",
                        "allow_community_extensions",
                        "allow_persistent_secrets",
                        "ieee_floating_point_ops")
                .forEach(name -> settings.setProperty(name, "false"));
        settings.setProperty("temp_directory", limits.spill().toString());
        settings.setProperty("max_temp_directory_size", limits.spillBytes() + "B");
        settings.setProperty("memory_limit", limits.memoryBytes() + "B");
        settings.setProperty("jdbc_stream_results", "true");
        // One query's failure must not end the others.
        settings.setProperty("disable_database_invalidation", "true");
        Connection database = new DuckDBDriver().connect("jdbc:duckdb:", settings);
        try (Statement statement = database.createStatement()) {
            // These would read an input twice, or take two inputs for the same.
            statement.execute("SET disabled_optimizers = 'window_self_join,common_subplan,late_materialization'");
            statement.execute("SET lock_configuration = true");
            RoomCheck.register(database, limits.hasRoom());
            JsonKeys.register(database);
            LanceJsonFunctions.register(database);
            MySqlJsonFunctions.register(database);
            MySqlTimeFunctions.register(database);
        } catch (SQLException e) {
            database.close();
            throw e;
        }
        unlinkLibrary();
        return database;
    }

    /** The driver unpacks 60 MB, which a killed backend would leave behind. Only Linux tells which copy is this process's. */
    private static void unlinkLibrary() {
        try (Stream<String> mapped = Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
            mapped.filter(line -> line.matches(".*/libduckdb_java\\d+\\.so"))
                    .forEach(line -> new File(line.substring(line.indexOf('/'))).delete());
        } catch (IOException e) {
            // The driver deletes it when the process ends in order.
        }
    }

    /** Another connection to the same database. What is registered on it, only it sees. */
    static Connection connect(Connection database) throws SQLException {
        return database.unwrap(DuckDBConnection.class).duplicate();
    }

    /**
     * DuckDB takes every stream for one row, and so might hash the larger side of a join. A large one therefore gets an
     * empty tail whose size the planner overestimates.
     */
    static void register(Connection connection, String name, ArrowArrayStream stream, long mostRows)
            throws SQLException {
        boolean large = mostRows >= LARGE_ROWS;
        connection.unwrap(DuckDBConnection.class).registerArrowStream(large ? name + "_rows" : name, stream);
        if (large) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("CREATE TEMP VIEW " + name + " AS SELECT * FROM " + name + "_rows UNION ALL BY NAME"
                        + " SELECT NULL AS \"nothing\" FROM range(" + mostRows / 10 + ") tail(i) WHERE i < 0");
            }
        }
    }

    static ArrowReader batches(ResultSet result, BufferAllocator allocator) throws SQLException {
        return (ArrowReader) result.unwrap(DuckDBResultSet.class).arrowExportStream(allocator, BATCH_ROWS);
    }

    /** Statement.cancel does nothing while a result is being fetched, which is when a streaming query does its work. */
    static void interrupt(Connection connection) throws SQLException {
        try {
            Field field = DuckDBConnection.class.getDeclaredField("connRefLock");
            Method interrupt = DuckDBConnection.class.getDeclaredMethod("interrupt");
            AccessibleObject.setAccessible(new AccessibleObject[] {field, interrupt}, true);
            // The driver demands its lock, which it holds itself only while it plans.
            Lock lock = (Lock) field.get(connection);
            lock.lock();
            try {
                interrupt.invoke(connection);
            } finally {
                lock.unlock();
            }
        } catch (ReflectiveOperationException e) {
            throw new SQLException("The query cannot be interrupted", e);
        }
    }
}
