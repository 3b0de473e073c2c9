package io.squire.be.exec;

import io.squire.be.error.BackendException;
import io.squire.be.lance.Widths;
import io.squire.be.resident.Lease;
import io.squire.thrift.TField;
import io.squire.thrift.TStatusCode;
import java.io.Closeable;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The deadline, cancellation, memory and statistics of one query. Any thread may check or end it, and neither takes a
 * lock unless the query has to give way to other users. The rest is for the thread that fetches a page.
 */
public final class QueryContext implements Closeable {
    private final InstantSource clock;
    private final long deadlineMs;
    private final MemoryPool memory;
    private final Lease resident;

    private final Optional<Turns.Turn> turn;
    private @Nullable Profile profile;
    private volatile boolean cancelled;
    private volatile @Nullable String outOfMemory;
    private long reserved;
    private long held;
    private boolean searched;
    private int searchesByScan;

    /** @param turn empty for work that shares its process with no other user */
    public QueryContext(
            InstantSource clock, long deadlineMs, MemoryPool memory, Lease resident, Optional<Turns.Turn> turn) {
        this.turn = turn;
        this.clock = clock;
        this.deadlineMs = deadlineMs;
        this.memory = memory;
        this.resident = resident;
    }

    /** For work that is bounded in another way, as in a worker. */
    public static QueryContext unlimited(Lease resident) {
        return new QueryContext(
                InstantSource.fixed(Instant.EPOCH),
                Long.MAX_VALUE,
                MemoryPool.of(Long.MAX_VALUE, Long.MAX_VALUE),
                resident,
                Optional.empty());
    }

    /** Comes between two pieces of work. It throws once the query is no longer wanted, and makes a long one pause for other users. */
    public void check() {
        if (turn.isPresent()) {
            turn.get().pause(() -> !cancelled);
        }
        requireWanted();
    }

    /** Whether work that cannot pause should run at a low priority. */
    public boolean shouldGiveWay() {
        return turn.isPresent() && turn.get().shouldGiveWay();
    }

    /** Throws once the query is no longer wanted, and never waits. */
    public void requireWanted() {
        String reason = outOfMemory;
        if (reason != null) {
            throw new BackendException(TStatusCode.MEM_LIMIT_EXCEEDED, reason);
        }
        if (cancelled) {
            throw new BackendException(TStatusCode.CANCELLED, "The query was cancelled");
        }
        if (remainingMs() <= 0) {
            throw new BackendException(TStatusCode.TIMEOUT, "The query ran out of time; raise query_timeout");
        }
    }

    public void cancel() {
        cancelled = true;
    }

    /** Cancels it, and keeps the reason for its client. */
    public void cancelForMemory(String reason) {
        outOfMemory = reason;
        cancel();
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public boolean isOutOfMemory() {
        return outOfMemory != null;
    }

    public long remainingMs() {
        return deadlineMs - clock.millis();
    }

    /** The most data that one search or sort may hold. */
    public long memoryBytes() {
        return memory.queryBytes();
    }

    /** Takes memory from the pool of all queries, until this one ends. Throws if the others have left too little. */
    public void reserve(long bytes) {
        if (!memory.take(bytes)) {
            throw new BackendException(
                    TStatusCode.MEM_LIMIT_EXCEEDED,
                    "Other queries hold the backend's memory for sorts; try again later, or raise memory_limit");
        }
        reserved += bytes;
    }

    /** Reserves memory that the query needs until it ends, within the limit for one query. */
    public void hold(long bytes, String what, String remedy) {
        if (bytes > memoryBytes() - held) {
            throw exceeded(what, remedy);
        }
        reserve(bytes);
        held += bytes;
    }

    /** Tells from the columns' types, before anything is read. */
    public boolean fits(long rows, List<TField> columns) {
        long row = Long.BYTES + Widths.byTypes(columns);
        return rows <= memoryBytes() / row;
    }

    public BackendException exceeded(String what, String remedy) {
        return BackendException.invalid(
                "%s would take more than %d MiB, which is the limit (lance_scan_memory_limit); %s"
                        .formatted(what, memoryBytes() >> 20, remedy));
    }

    public Lease resident() {
        return resident;
    }

    /** Sets the profile of the scan that is finding its rows, or none. */
    public void profileInto(@Nullable Profile scan) {
        profile = scan;
    }

    /** Empty unless the query is being analysed. */
    public Optional<Profile> profile() {
        return Optional.ofNullable(profile);
    }

    public void noteSearch(boolean byScan) {
        searched = true;
        searchesByScan += byScan ? 1 : 0;
    }

    /** How many searches so far have read the table for want of a usable index. */
    public int searchesByScan() {
        return searchesByScan;
    }

    /** Whether some search read the table for want of a usable index. Empty if nothing was searched. */
    public Optional<Boolean> searchedByScan() {
        return searched ? Optional.of(searchesByScan > 0) : Optional.empty();
    }

    @Override
    public void close() {
        memory.giveBack(reserved);
        reserved = 0;
        resident.close();
    }
}
