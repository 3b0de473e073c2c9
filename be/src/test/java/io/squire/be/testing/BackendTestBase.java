package io.squire.be.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A test with the shared backend, and an empty warehouse whose path has a space. */
@ExtendWith(SharedBackend.class)
public abstract class BackendTestBase {
    protected TestBackend be;
    protected Path warehouse;
    protected Path table;

    @BeforeEach
    protected void connect(TestBackend shared, @TempDir Path directory) throws IOException {
        be = shared;
        warehouse = Files.createDirectory(directory.toRealPath().resolve("ware house"));
        table = warehouse.resolve("t.lance");
    }
}
