package io.squire.cli.local;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.squire.be.BeConfig;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.fe.config.FeConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code squire local}. */
@Command(
        name = "local",
        description = "Runs a cluster on this machine until it is stopped.",
        sortOptions = false,
        showDefaultValues = true)
public final class LocalCommand implements Callable<Integer> {
    @Option(names = "--dir", paramLabel = "D", description = "Holds the journal, logs and pid files.")
    private Path dir = Path.of("squire-data");

    @Option(names = "--port", description = "The SQL port; 0 picks a free one.")
    private int port = 9030;

    @Option(
            names = "--warehouse",
            paramLabel = "PATH",
            description = "A folder of *.lance datasets, which becomes the catalog 'lance'.")
    private @Nullable String warehouse;

    @Option(names = "--backends", paramLabel = "N", description = "How many backends to run.")
    private int backends = 1;

    @Option(
            names = "--frontends",
            paramLabel = "N",
            description = "How many frontends to run. Number k takes SQL on port + k - 1.")
    private int frontends = 1;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LocalOptions options = options();
        LocalCluster cluster = LocalCluster.start(options);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(cluster), "stop-cluster"));
        System.out.printf(
                "Squire is ready on %1$s:%2$d (user root, with no password until you set one).%n"
                        + "  Connect:  squire sql --port %2$d   or   mysql -h %1$s -P %2$d -u root%n"
                        + "  Console:  %4$s%n"
                        + "  Logs:     %3$s%n"
                        + "  Stop:     Ctrl-C%n",
                LocalCluster.HOST, cluster.queryPort(), cluster.frontend().log().getParent(), cluster.console());
        // A signal ends the JVM, through the hook.
        new CountDownLatch(1).await();
        return 0;
    }

    private LocalOptions options() {
        LocalOptions options = LocalOptions.in(dir)
                .port(port)
                .backends(backends)
                .frontends(frontends)
                .jvm(Splitter.on(CharMatcher.whitespace())
                        .omitEmptyStrings()
                        .splitToList(System.getenv().getOrDefault("SQUIRE_JAVA_OPTS", "")))
                .onEvent(System.err::println);
        if (warehouse != null) {
            options.warehouse(warehouse);
        }
        readOwnSettings("fe.conf", FeConfig.KEYS, options::fe);
        readOwnSettings("be.conf", BeConfig.KEYS, options::be);
        return options;
    }

    private void readOwnSettings(String name, List<ConfigKey<?>> keys, BiConsumer<String, String> setting) {
        Path file = dir.resolve("conf").resolve(name);
        if (Files.exists(file)) {
            Config config = Config.load(keys, file);
            keys.stream()
                    .filter(key -> !config.text(key).equals(key.defaultText()))
                    .forEach(key -> setting.accept(key.name(), config.text(key)));
        }
    }

    private static void stop(LocalCluster cluster) {
        try {
            cluster.close();
        } catch (IOException e) {
            System.err.println("squire: " + Messages.of(e));
        }
    }
}
