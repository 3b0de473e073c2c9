package io.squire.be.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.resident.Lease;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenScanTest {
    /** The engine's close waits so for its threads, which may be in the middle of a scan. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @SuppressWarnings("NullAway") // No page is fetched, so nothing is read.
    void closingMayWaitForAThreadThatAsksWhetherTheQueryIsWanted(boolean outOfMemory) {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        QueryContext context = QueryContext.unlimited(Lease.none());
        Closer resources = Closer.create();
        resources.register(() -> asked.completeAsync(() -> {
                    context.check();
                    return null;
                })
                .orTimeout(30, TimeUnit.SECONDS)
                .join());
        OpenScan scan = new OpenScan(null, context, null, resources, InstantSource.system());

        if (outOfMemory) {
            scan.fail("no room");
        } else {
            scan.close();
        }

        assertThat(asked)
                .failsWithin(Duration.ZERO)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(BackendException.class)
                .withMessageContaining(outOfMemory ? "no room" : "cancelled");
    }
}
