package io.squire.be.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.error.BackendException;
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
    @SuppressWarnings("NullAway") // No page is fetched, so no query is opened.
    void closingMayWaitForAThreadThatAsksWhetherTheQueryIsWanted(boolean outOfMemory) {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        OpenScan scan = new OpenScan(
                (resources, check) -> {
                    resources.register(() -> asked.completeAsync(() -> {
                                check.run();
                                return null;
                            })
                            .orTimeout(30, TimeUnit.SECONDS)
                            .join());
                    return null;
                },
                Long.MAX_VALUE,
                true,
                InstantSource.system());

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
