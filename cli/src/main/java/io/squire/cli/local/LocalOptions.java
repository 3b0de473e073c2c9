package io.squire.cli.local;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What a {@link LocalCluster} is made of. */
public final class LocalOptions {
    final Path dir;
    int port;
    int backends = 1;
    int frontends = 1;
    Optional<String> warehouse = Optional.empty();
    final Map<String, String> feSettings = new TreeMap<>();
    final Map<String, String> beSettings = new TreeMap<>();
    final List<String> jvmOptions = new ArrayList<>();
    Consumer<String> events = event -> {};

    private LocalOptions(Path dir) {
        this.dir = dir.toAbsolutePath().normalize();
    }

    /** One backend, a free SQL port and no catalog, with all state under {@code dir}. */
    public static LocalOptions in(Path dir) {
        return new LocalOptions(dir);
    }

    /** The SQL port; 0 picks a free one. */
    @CanIgnoreReturnValue
    public LocalOptions port(int port) {
        this.port = port;
        return this;
    }

    @CanIgnoreReturnValue
    public LocalOptions backends(int count) {
        this.backends = count;
        return this;
    }

    @CanIgnoreReturnValue
    public LocalOptions frontends(int count) {
        this.frontends = count;
        return this;
    }

    /** A folder or URI that becomes the catalog {@code lance}. */
    @CanIgnoreReturnValue
    public LocalOptions warehouse(String location) {
        this.warehouse = Optional.of(location);
        return this;
    }

    @CanIgnoreReturnValue
    public LocalOptions fe(String key, String value) {
        feSettings.put(key, value);
        return this;
    }

    @CanIgnoreReturnValue
    public LocalOptions be(String key, String value) {
        beSettings.put(key, value);
        return this;
    }

    /** More options for the JVM of every node. */
    @CanIgnoreReturnValue
    public LocalOptions jvm(List<String> options) {
        jvmOptions.addAll(options);
        return this;
    }

    /** Is told, one line at a time, of nodes that die. */
    @CanIgnoreReturnValue
    public LocalOptions onEvent(Consumer<String> listener) {
        this.events = listener;
        return this;
    }
}
