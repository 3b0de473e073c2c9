package io.squire.be.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.common.Messages;
import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One query in DuckDB, which works only a little ahead of what is fetched. One thread at a time may use it. */
public final class EngineQuery implements Rows, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(EngineQuery.class);
    private static final long CHECK_MILLIS = 20;

    private final Connection connection;
    private final Map<String, InputReader> inputs;
    private final BufferAllocator allocator;
    private final Database.Use database;
    private final ExecutorService thread;
    private final BooleanSupplier givesWay;
    private final EngineErrors errors;
    private final Runnable check;
    private final Closer resources = Closer.create();
    private @Nullable ArrowReader result;

    /** The kernel's id of the query's thread, for as long as its priority can be lowered. */
    private volatile Optional<Integer> lowerable = Optional.empty();

    private boolean closed;

    /** What a query gave and took. */
    public record Analysis(long rows, List<String> operators) {}

    EngineQuery(
            Database.Use database,
            Map<String, InputReader> inputs,
            BufferAllocator allocator,
            EngineErrors errors,
            Runnable check,
            BooleanSupplier givesWay) {
        this.database = database;
        this.connection = database.connection();
        this.givesWay = givesWay;
        this.inputs = inputs;
        this.allocator = allocator;
        this.thread = database.threads().forQuery();
        thread.execute(() -> lowerable = ThreadPriority.currentThread());
        this.errors = errors;
        this.check = check;
    }

    public void start(String sql) throws IOException {
        result = watched(() -> {
            ArrowReader batches = DuckDb.batches(execute(sql), allocator);
            resources.register(batches::close);
            batches.getVectorSchemaRoot();
            return batches;
        });
    }

    /** The operators that would run, each above its inputs. */
    public List<String> explain(String sql) throws IOException {
        return watched(() -> {
            ResultSet plan = execute("EXPLAIN (FORMAT JSON) " + sql);
            return plan.next() ? OperatorTree.lines(plan.getString(2)) : List.of();
        });
    }

    /** Runs the query to its end without keeping its rows, and gives its operators with their rows and time. */
    public Analysis analyze(String sql) throws IOException {
        return watched(() -> {
            ResultSet plan = execute("EXPLAIN (ANALYZE, FORMAT JSON) " + sql);
            return OperatorTree.analysis(plan.next() ? plan.getString(2) : "{}");
        });
    }

    @Override
    public boolean next() throws IOException {
        return watched(requireNonNull(result)::loadNextBatch);
    }

    @Override
    public int rows() throws IOException {
        return requireNonNull(result).getVectorSchemaRoot().getRowCount();
    }

    @Override
    public FieldVector column(int position) throws IOException {
        return requireNonNull(result).getVectorSchemaRoot().getVector(position);
    }

    @Override
    public DictionaryProvider dictionaries() {
        return requireNonNull(result);
    }

    /** On return, no thread of DuckDB reads a scan any more. */
    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (Closer last = Closer.create()) {
            last.register(database.end());
            inputs.values().forEach(last::register);
            thread.shutdown();
            interrupt();
            // Taking a plan apart recurses too.
            database.threads().call(this::release);
        }
    }

    private boolean release() throws IOException {
        try (connection) {
            resources.close();
            return true;
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    private ResultSet execute(String sql) throws SQLException {
        for (Map.Entry<String, InputReader> input : inputs.entrySet()) {
            ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
            resources.register(() -> {
                // A stream that DuckDB has taken over is marked as released.
                try (stream) {
                    if (stream.snapshot().release != 0) {
                        stream.release();
                    }
                }
            });
            Data.exportArrayStream(allocator, input.getValue(), stream);
            DuckDb.register(
                    connection,
                    input.getKey(),
                    stream,
                    inputs.size() == 1 ? 0 : input.getValue().mostRows());
        }
        Statement statement = connection.createStatement();
        resources.register(() -> {
            try {
                statement.close();
            } catch (SQLException e) {
                throw new IOException(e);
            }
        });
        return statement.executeQuery(sql);
    }

    /** Runs a call into DuckDB on a thread of the engine, and stops it once the query is no longer wanted. */
    private <T> T watched(Callable<T> call) throws IOException {
        Future<T> running = thread.submit(call);
        while (true) {
            try {
                return requireNonNull(
                        Uninterruptibles.getUninterruptibly(running, CHECK_MILLIS, TimeUnit.MILLISECONDS));
            } catch (TimeoutException stillRunning) {
                if (!isWanted()) {
                    // Again and again, because DuckDB forgets an interruption when it starts a statement.
                    interrupt();
                } else {
                    giveWayIfDue();
                }
            } catch (ExecutionException e) {
                check.run();
                for (InputReader input : inputs.values()) {
                    input.rethrowFailure();
                }
                throw errors.of(requireNonNull(e.getCause()));
            }
        }
    }

    private void giveWayIfDue() {
        Optional<Integer> id = lowerable;
        if (id.isPresent() && givesWay.getAsBoolean() && database.threads().lower(id.get())) {
            lowerable = Optional.empty();
        }
    }

    private boolean isWanted() {
        try {
            check.run();
            return true;
        } catch (BackendException unwanted) {
            return false;
        }
    }

    private void interrupt() {
        try {
            DuckDb.interrupt(connection);
        } catch (SQLException e) {
            // Not thrown: the query's inputs must stay open for as long as it runs.
            LOG.warn("A query could not be interrupted: {}", Messages.of(e));
        }
    }
}
