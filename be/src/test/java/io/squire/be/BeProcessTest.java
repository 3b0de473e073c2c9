package io.squire.be;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.be.testing.Client;
import io.squire.be.testing.Hold;
import io.squire.be.testing.Tables;
import io.squire.be.testing.TestBackend;
import io.squire.common.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

class BeProcessTest {
    @TempDir
    Path home;

    /** The entry point of the backend processes that this test starts. */
    public static void main(String[] arguments) {
        System.exit(BeMain.run(Path.of(arguments[0]), Optional.empty()));
    }

    static boolean hasSetpriv() {
        return Files.isExecutable(Path.of("/usr/bin/setpriv"));
    }

    @Test
    @EnabledIf("hasSetpriv")
    void notEvenAFrozenWorkerOutlivesAKilledBackend() throws Exception {
        Path table = Tables.items(home.resolve("t.lance"), 10);
        Path conf = Files.writeString(
                home.resolve("be.conf"),
                "be_port = 0\nwork_dir = %s\ndebug_point_dir = %s\n".formatted(home.resolve("work dir"), home));
        Path log = home.resolve("be.log");
        Process backend = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BeProcessTest.class.getName(),
                        conf.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        long epoch;
        try (Hold hold = new Hold(home, "worker.stage.begin")) {
            Hold.until(() -> Files.readString(log).contains(", epoch"));
            Client client = new Client(Integer.parseInt(Pattern.compile("listening on port (\\d+)")
                    .matcher(Files.readString(log))
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1)));
            epoch = client.heartbeat().getBe_process_epoch();
            CompletableFuture<?> call =
                    Client.inBackground(() -> client.stage(client.create(table, "i", "x", "BTREE")));
            Hold.freeze(hold.awaitArrival());
            List<ProcessHandle> workers = backend.descendants().toList();

            backend.destroyForcibly().waitFor();
            assertThat(workers).isNotEmpty();
            Hold.until(() -> workers.stream().allMatch(BeProcessTest::hasEnded));
            assertThatThrownBy(call::join).hasRootCauseInstanceOf(Exception.class);
        } finally {
            backend.destroyForcibly();
        }

        List<Path> stale;
        try (Stream<Path> directories = Files.list(home.resolve("work dir/squire-workers"))) {
            stale = directories.toList();
        }
        try (TestBackend next = TestBackend.start(home)) {
            assertThat(next.heartbeat().getBe_process_epoch()).isGreaterThan(epoch);
            assertThat(stale).isNotEmpty().noneMatch(Files::exists);
        }
    }

    @Test
    void aTakenPortOrWorkDirectoryIsExplained() throws IOException {
        try (TestBackend first = TestBackend.start(home)) {
            assertThatThrownBy(() -> TestBackend.start(home)).hasMessageContaining("in use by another backend");
            Config samePort = Config.of(
                    BeConfig.KEYS,
                    Map.of(
                            "be_port",
                            Integer.toString(first.port()),
                            "work_dir",
                            home.resolve("other").toString()));
            assertThatThrownBy(() -> Backend.start(samePort, Clock.systemUTC())).hasMessageContaining("set be_port");
        }
    }

    /** An orphan stays a zombie, without a command, where the first process does not reap. */
    private static boolean hasEnded(ProcessHandle process) {
        return !process.isAlive() || process.info().command().isEmpty();
    }
}
