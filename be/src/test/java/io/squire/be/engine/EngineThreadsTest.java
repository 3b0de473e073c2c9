package io.squire.be.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.squire.be.arrow.ForwardingRows;
import io.squire.be.arrow.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class EngineThreadsTest {
    @Test
    @SuppressWarnings("NullAway") // The input's columns are not read.
    void aLowPriorityReachesDuckDbsWorkersButNeitherItsInputsNorALaterQuery(@TempDir Path spill) throws Exception {
        try (Database database = new Database(new Engine.Limits(64 << 20, spill, 0, bytes -> true))) {
            Database.Use use = database.use();
            ExecutorService query = use.threads().forQuery();
            int thread = query.submit(ThreadPriority::currentThread).get().orElseThrow();
            Rows input = use.threads()
                    .input(new ForwardingRows(
                            null, () -> isLow(ThreadPriority.currentThread().orElseThrow())));

            assertThat(use.threads().lower(thread)).isTrue();

            assertThat(isLow(thread)).isTrue();
            assertThat(use.threads().workers())
                    .hasSizeGreaterThanOrEqualTo(
                            Math.min(1, Runtime.getRuntime().availableProcessors() - 1))
                    .allMatch(EngineThreadsTest::isLow);
            assertThat(query.submit(input::next).get())
                    .as("the input is read at a low priority")
                    .isFalse();
            query.shutdown();
            use.connection().close();
            use.end().close();

            Database.Use later = database.use();
            assertThat(later.threads().workers()).noneMatch(EngineThreadsTest::isLow);
            later.connection().close();
            later.end().close();
        }
    }

    private static boolean isLow(int thread) {
        try {
            String stat = Files.readString(Path.of("/proc/self/task/" + thread + "/stat"));
            // The scheduling policy is the 39th field after the name, and 0 is the normal one.
            return !Splitter.on(' ')
                    .splitToList(stat.substring(stat.lastIndexOf(')') + 2))
                    .get(38)
                    .equals("0");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
