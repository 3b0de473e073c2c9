package io.squire.be.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
    @TempDir
    Path directory;

    @Test
    void aLibraryIsUnpackedOnceAndAgainOnlyIfCutShortOrDifferent() throws IOException {
        Path cache = NativeLibrary.secure(directory.resolve("a cache"));
        URL packed = jar("one");
        Path library = NativeLibrary.unpack(packed, cache);
        Files.setLastModifiedTime(library, FileTime.fromMillis(0));

        assertThat(Files.getLastModifiedTime(NativeLibrary.unpack(packed, cache))
                        .toMillis())
                .isZero();
        Files.writeString(library, "o");
        assertThat(NativeLibrary.unpack(packed, cache)).hasContent("one");
        assertThat(NativeLibrary.unpack(jar("two"), cache)).hasContent("two").isNotEqualTo(library);
    }

    @Test
    void aCacheThatOthersCanWriteToIsRefused() throws IOException {
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThatThrownBy(() -> NativeLibrary.secure(directory)).hasMessageContaining("other users");
    }

    private URL jar(String content) throws IOException {
        Path jar = directory.resolve(content + ".jar");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new ZipEntry("native/lib.so"));
            out.write(content.getBytes(StandardCharsets.UTF_8));
        }
        return URI.create("jar:" + jar.toUri() + "!/native/lib.so").toURL();
    }
}
