package io.squire.regression.search;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.Timed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Connections that each send the next statement as soon as they have an answer, whose first column is an id. */
public final class SqlClients implements AutoCloseable {
    private final List<Sql> connections = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    public SqlClients(LocalProcess squire, int count) throws SQLException {
        for (int i = 0; i < count; i++) {
            connections.add(squire.connect());
        }
    }

    @CanIgnoreReturnValue
    public Timed time(List<String> statements, int clients) throws InterruptedException, ExecutionException {
        Timed.Found[] answers = new Timed.Found[statements.size()];
        AtomicInteger next = new AtomicInteger();
        List<Callable<Sql>> work = Lists.transform(connections.subList(0, clients), sql -> () -> {
            for (int at; (at = next.getAndIncrement()) < answers.length; ) {
                answers[at] = ask(sql, statements.get(at));
            }
            return sql;
        });
        long start = System.nanoTime();
        for (Future<Sql> client : threads.invokeAll(work)) {
            client.get();
        }
        return new Timed((System.nanoTime() - start) / 1e9, List.of(answers));
    }

    @Override
    public void close() throws SQLException {
        threads.shutdown();
        for (Sql sql : connections) {
            sql.close();
        }
    }

    private static Timed.Found ask(Sql sql, String text) throws SQLException {
        long start = System.nanoTime();
        List<Integer> ids = new ArrayList<>();
        try (Statement statement = sql.connection().createStatement();
                ResultSet rows = statement.executeQuery(text)) {
            while (rows.next()) {
                ids.add(rows.getInt(1));
            }
        }
        return new Timed.Found((System.nanoTime() - start) / 1e6, ids);
    }
}
