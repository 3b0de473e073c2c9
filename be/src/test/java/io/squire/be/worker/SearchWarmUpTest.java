package io.squire.be.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.testing.TestBackend;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SearchWarmUpTest {
    @Test
    void itSearchesUntilAQueryComesAndLeavesNothing(@TempDir Path home, @TempDir Path scratch) throws Exception {
        AtomicInteger asked = new AtomicInteger();
        try (TestBackend backend = TestBackend.start(home)) {
            int searches = backend.call(service -> {
                try {
                    return SearchWarmUp.run(
                            service, scratch, InstantSource.system(), () -> asked.incrementAndGet() > 21);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            assertThat(searches).isEqualTo(20);
        }
        assertThat(scratch).isEmptyDirectory();
    }
}
