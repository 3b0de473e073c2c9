package io.squire.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextFilesTest {
    @Test
    void aPipeIsReadLikeAFile(@TempDir Path folder) throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        FutureTask<Path> writer = new FutureTask<>(() -> Files.writeString(pipe, "SELECT 'é';"));
        new Thread(writer).start();

        assertThat(TextFiles.read(pipe, 100)).isEqualTo("SELECT 'é';");
        assertThat(writer.get()).isEqualTo(pipe);
    }
}
