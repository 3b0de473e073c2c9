package io.squire.fe.audit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.EvictingQueue;
import io.squire.fe.state.Account;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The latest statements of a frontend. Slow and failed ones are also kept apart, so that many quick searches do not push
 * them out, and slow ones are written to a file. Thread-safe.
 */
public final class QueryLog {
    static final int RECENT = 10_000;
    static final int SLOW = 1000;
    static final int FAILED = 1000;

    private final Supplier<Duration> threshold;
    private final Consumer<String> slowLines;
    private final Queue<Entry> recent = EvictingQueue.create(RECENT);
    private final Queue<Entry> slow = EvictingQueue.create(SLOW);
    private final Queue<Entry> failed = EvictingQueue.create(FAILED);
    private long lastId;
    private long slowCount;

    /** Ids rise in the order in which statements end. */
    public record Entry(long id, QueryRecord query, boolean slow) {}

    /** @param threshold from this duration on, a statement is slow */
    public QueryLog(Supplier<Duration> threshold, Consumer<String> slowLines) {
        this.threshold = threshold;
        this.slowLines = slowLines;
    }

    public void add(QueryRecord query) {
        Entry entry = keep(
                query,
                query.state() == QueryRecord.State.TIMED_OUT || query.duration().compareTo(threshold.get()) >= 0);
        if (entry.slow()) {
            slowLines.accept(line(entry));
        }
    }

    /** The user's own statements, or everyone's for an administrator. The latest comes first. */
    public List<Entry> visibleTo(Account user) {
        List<Entry> all = new ArrayList<>();
        synchronized (this) {
            all.addAll(recent);
            long oldestRecent = lastId - recent.size() + 1;
            slow.stream().filter(entry -> entry.id() < oldestRecent).forEach(all::add);
            failed.stream().filter(entry -> entry.id() < oldestRecent).forEach(all::add);
        }
        boolean administrator = user.administersAll();
        return all.stream()
                .filter(entry -> administrator || entry.query().origin().account() == user.id())
                .sorted(Comparator.comparingLong(Entry::id).reversed())
                .toList();
    }

    /** Of all slow statements so far, including those that are no longer kept. */
    public synchronized long slowCount() {
        return slowCount;
    }

    private synchronized Entry keep(QueryRecord query, boolean isSlow) {
        Entry entry = new Entry(++lastId, query, isSlow);
        recent.add(entry);
        if (isSlow) {
            slow.add(entry);
            slowCount++;
        } else if (query.error() != 0) {
            failed.add(entry);
        }
        return entry;
    }

    private static String line(Entry entry) {
        QueryRecord query = entry.query();
        ObjectNode line = JsonNodeFactory.instance
                .objectNode()
                .put("time", Instant.ofEpochMilli(query.startMs()).toString())
                .put("query_id", entry.id())
                .put("user", query.origin().user())
                .put("protocol", query.origin().protocol().name())
                .put("connection", query.origin().connection())
                .put("client", query.origin().address())
                .put("state", query.state().name())
                .put("error", query.error())
                .put("duration_ms", query.durationMs())
                .put("rows_returned", query.rowsReturned())
                .put("rows_affected", query.rowsAffected())
                .put("statement", query.statement());
        ArrayNode tables = line.putArray("tables");
        query.tables().forEach(table -> tables.add(table.toString()));
        return line.toString();
    }
}
