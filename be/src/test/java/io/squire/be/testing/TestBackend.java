package io.squire.be.testing;

import io.squire.be.Backend;
import io.squire.be.BeConfig;
import io.squire.common.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;

/** A backend in this JVM, with real workers and debug points. */
public final class TestBackend extends Client implements AutoCloseable {
    private final Backend backend;
    private final Path home;

    private TestBackend(Backend backend, Path home) {
        super(backend.port());
        this.backend = backend;
        this.home = home;
    }

    public static TestBackend start(Path home) throws IOException {
        return start(home, Map.of());
    }

    public static TestBackend start(Path home, Map<String, String> settings) throws IOException {
        Map<String, String> all = new HashMap<>(settings);
        // Or a test could not tell which path its search takes.
        all.putIfAbsent("resident_after_searches", "0");
        all.put("be_port", "0");
        all.put("work_dir", home.resolve("work dir").toString());
        all.put(
                "debug_point_dir",
                Files.createDirectories(home.resolve("points")).toString());
        return new TestBackend(Backend.start(Config.of(BeConfig.KEYS, all), Clock.systemUTC()), home);
    }

    public Path points() {
        return home.resolve("points");
    }

    public Path workDirectory() {
        return home.resolve("work dir");
    }

    public Hold hold(String step) throws IOException {
        return new Hold(points(), step);
    }

    @Override
    public void close() {
        backend.close();
    }
}
