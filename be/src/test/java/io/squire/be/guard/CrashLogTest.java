package io.squire.be.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashLogTest {
    @Test
    void whatWasCutOffStaysSuspectUntilItIsCleared(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("flights");
        CrashLog first = CrashLog.in(file);
        first.begin(10).close();
        first.begin(0);
        first.begin(20);
        CrashLog.in(file).begin(20);

        CrashLog third = CrashLog.in(file);
        assertThat(IntStream.of(10, 0, 20).map(third::crashes)).containsExactly(0, 1, 2);
        third.clear(20);

        assertThat(IntStream.of(0, 20).map(CrashLog.in(file)::crashes)).containsExactly(1, 0);
    }
}
