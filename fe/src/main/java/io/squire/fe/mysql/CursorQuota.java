package io.squire.fe.mysql;

import io.squire.fe.error.SqlException;

/** What the cursors of all connections hold together. Refusals throw {@link SqlException}. Thread-safe. */
final class CursorQuota {
    private static final int MAX_CURSORS = 4096;

    private final long maxDiskBytes;
    private int cursors;
    private long diskBytes;

    CursorQuota(long maxDiskBytes) {
        this.maxDiskBytes = maxDiskBytes;
    }

    synchronized void open() {
        if (cursors == MAX_CURSORS) {
            throw SqlException.generic("The frontend has " + MAX_CURSORS
                    + " open cursors, which is its limit; read results to their end, or close their statements");
        }
        cursors++;
    }

    synchronized void takeDisk(long bytes) {
        if (diskBytes + bytes > maxDiskBytes) {
            throw SqlException.generic(
                    "The results of open cursors would take more than " + (maxDiskBytes >> 20)
                            + " MiB of disk (cursor_spill_limit); read this one as a stream, without a cursor, or raise the limit");
        }
        diskBytes += bytes;
    }

    synchronized void close(long takenBytes) {
        cursors--;
        diskBytes -= takenBytes;
    }
}
