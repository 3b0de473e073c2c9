package io.squire.be.engine;

import io.squire.common.Messages;
import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Opens DuckDB on first use, and again once its workers have a low priority and no query needs them. Thread-safe. */
final class Database implements Closeable {
    private final Engine.Limits limits;
    private @Nullable Instance instance;
    private int users;
    private boolean closed;

    private record Instance(Connection first, EngineThreads threads) {}

    /** One query's use of the database. */
    record Use(Connection connection, EngineThreads threads, Closeable end) {}

    Database(Engine.Limits limits) {
        this.limits = limits;
    }

    synchronized Use use() throws IOException {
        try {
            if (instance == null) {
                instance = open();
            }
            Use use = new Use(DuckDb.connect(instance.first()), instance.threads(), this::endUse);
            users++;
            return use;
        } catch (SQLException | IOException | LinkageError e) {
            throw new IOException("The SQL engine cannot start: " + Messages.of(e), e);
        }
    }

    /** Takes effect when the last query ends. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        closeIfDue();
    }

    private Instance open() throws IOException {
        EngineThreads threads = new EngineThreads();
        try {
            return new Instance(threads.opening(() -> DuckDb.open(limits)), threads);
        } catch (IOException | RuntimeException | LinkageError e) {
            threads.close();
            throw e;
        }
    }

    private synchronized void endUse() throws IOException {
        users--;
        closeIfDue();
    }

    private void closeIfDue() throws IOException {
        Instance old = instance;
        if (old != null && users == 0 && (closed || old.threads().isLowered())) {
            instance = null;
            old.threads().close();
            try {
                old.first().close();
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }
}
