package io.squire.be.write;

import io.squire.be.error.BackendException;
import io.squire.be.rows.Spool;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TUploadRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The rows of writes that are still arriving. Thread-safe. */
final class Uploads {
    static final int MAX_OPEN = 256;

    /** A frontend ends a client that sends nothing for a minute. */
    private static final Duration IDLE = Duration.ofMinutes(2);

    private final Spool.Factory spools;
    private final InstantSource clock;
    private final Map<String, Upload> open = new ConcurrentHashMap<>();

    private record Upload(Spool bytes, long expiresMs) {}

    Uploads(Spool.Factory spools, InstantSource clock) {
        this.spools = spools;
        this.clock = clock;
    }

    void add(TUploadRequest part) throws IOException {
        if (!part.isSetBytes()) {
            discard(part.getWrite_id());
            return;
        }
        if (part.getOffset() == 0 && open.size() >= MAX_OPEN) {
            throw new BackendException(
                    TStatusCode.TOO_MANY_TASKS,
                    "The backend takes " + MAX_OPEN + " large writes at once; try again later");
        }
        open.put(
                part.getWrite_id(),
                new Upload(
                        take(part.getWrite_id(), part.getOffset(), part.getBytes()),
                        Math.min(part.getDeadline_ms(), clock.millis() + IDLE.toMillis())));
    }

    /** What was uploaded, and some more. The caller closes it. */
    Spool take(String id, long uploaded, byte[] more) throws IOException {
        Upload known = open.remove(id);
        Spool bytes = known == null ? spools.create() : known.bytes();
        try {
            if (bytes.size() != uploaded) {
                throw new BackendException(
                        TStatusCode.CANCELLED,
                        "The backend no longer has the first rows of the write, as it was restarted or they came too slowly; send them again");
            }
            bytes.append(more);
            return bytes;
        } catch (IOException | RuntimeException e) {
            bytes.close();
            throw e;
        }
    }

    /** Discards those whose frontend has gone. */
    void expire() throws IOException {
        for (Map.Entry<String, Upload> upload : open.entrySet()) {
            if (upload.getValue().expiresMs() < clock.millis()) {
                discard(upload.getKey());
            }
        }
    }

    private void discard(String id) throws IOException {
        Upload gone = open.remove(id);
        if (gone != null) {
            gone.bytes().close();
        }
    }
}
