package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.PortClaims;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.commands.Installation.Result;
import io.squire.regression.commands.Installation.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeScriptsTest {
    @TempDir
    Path root;

    private Installation squire;

    @BeforeEach
    void install() throws IOException {
        squire = Installation.packaged(root);
    }

    @ParameterizedTest
    @CsvSource({"fe, query_port http_port edit_log_port", "be, be_port"})
    void aDaemonStartsOnceAndStops(String role, String ports) throws IOException {
        // The last line keeps the frontend from calling a backend on the default port.
        configure(role, ports.replace(" ", " = 0\n") + " = 0\n" + (role.equals("fe") ? "backends =" : ""));
        ProcessHandle node;
        try {
            Result started = squire.run("start_" + role + ".sh", "--daemon");
            assertThat(started.status()).as(started.output()).isZero();
            node = ProcessHandle.of(
                            Long.parseLong(Files.readString(pidFile(role)).strip()))
                    .orElseThrow();

            assertThat(squire.run("start_" + role + ".sh").output()).contains("already runs as process " + node.pid());
            assertThat(squire.home().resolve("log/" + role + ".log")).content().doesNotContain("WARNING:");
        } finally {
            assertThat(squire.run("stop_" + role + ".sh").status()).isZero();
        }

        Signals.awaitEnd(node);
        assertThat(pidFile(role)).doesNotExist();
    }

    @Test
    void aDaemonThatCrashesComesBack() throws Exception {
        configure("be", "be_port = 0");
        try {
            assertThat(squire.run("start_be.sh", "--daemon").status()).isZero();
            String first = Files.readString(pidFile("be")).strip();
            assertThat(new ProcessBuilder("bash", "-c", "kill -ABRT " + first)
                            .start()
                            .waitFor())
                    .isZero();
            Waiting.forThe("second start")
                    .until(() -> Pattern.compile("listening on")
                                    .matcher(Files.readString(squire.home().resolve("log/be.log")))
                                    .results()
                                    .count()
                            == 2);
            assertThat(pidFile("be")).content().isNotEqualToIgnoringWhitespace(first);
        } finally {
            assertThat(squire.run("stop_be.sh").output()).contains("has stopped");
        }
    }

    @Test
    void scriptsThatStartAtOnceShareOneSecretThatAnotherFrontendLacks() throws Exception {
        try (PortClaims ports = new PortClaims()) {
            int query = configureBoth(ports);
            try (Running be = squire.start(Map.of(), "start_be.sh")) {
                try (Running fe = squire.start(Map.of(), "start_fe.sh")) {
                    awaitBackend(query, row -> row.get("Alive").equals("true"));
                    Path secret = squire.home().resolve("data/cluster.secret");
                    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
                            .isEqualTo("rw-------");
                    assertThat(be.output() + fe.output())
                            .doesNotContain(Files.readString(secret).strip());
                }
                try (Running fe = squire.start(Map.of(), "start_fe.sh", "--no-secret")) {
                    Row refused = awaitBackend(query, row -> !row.get("ErrMsg").isEmpty());
                    assertThat(refused.get("Alive")).as(fe.output()).isEqualTo("false");
                    assertThat(refused.get("ErrMsg")).contains("cluster secret");
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fe", "be"})
    void aMisspeltKeyFailsTheStartAndIsNamed(String role) throws IOException {
        configure(role, "bind_adress = 127.0.0.1");

        Result result = squire.run("start_" + role + ".sh", "--daemon");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.output()).contains("bind_adress", "bind_address", "could not start");
    }

    @Test
    void aStalePidFileDoesNotStopAnotherProcess() throws IOException {
        Process bystander = new ProcessBuilder("sleep", "600").start();
        try {
            Files.createDirectories(squire.home().resolve("run"));
            Files.writeString(pidFile("fe"), bystander.pid() + "\n");

            assertThat(squire.run("stop_fe.sh").output()).contains("not running");
            assertThat(bystander.isAlive()).isTrue();
        } finally {
            bystander.destroy();
        }
    }

    @Test
    void nodesWithoutOptionsShareTheirUsersSecret() throws Exception {
        Map<String, String> user =
                Map.of("XDG_STATE_HOME", root.resolve("state").toString());
        String conf = squire.home().resolve("conf") + "/";
        try (PortClaims ports = new PortClaims()) {
            int query = configureBoth(ports);
            try (Running be = squire.start(user, "squire", "be", "--conf", conf + "be.conf")) {
                try (Running fe = squire.start(user, "squire", "fe", "--conf", conf + "fe.conf")) {
                    awaitBackend(query, row -> row.get("Alive").equals("true"));
                    assertThat(root.resolve("state/squire/cluster.secret"))
                            .as(fe.output())
                            .isNotEmptyFile();
                }
                try (Running fe = squire.start(user, "squire", "fe", "--conf", conf + "fe.conf", "--no-secret")) {
                    assertThat(awaitBackend(query, row -> !row.get("ErrMsg").isEmpty())
                                    .get("ErrMsg"))
                            .as(be.output() + fe.output())
                            .contains("cluster secret");
                }
            }
        }
    }

    /** Gives the SQL port. */
    private int configureBoth(PortClaims ports) throws IOException {
        int backend = ports.any();
        int query = ports.any();
        configure("be", "be_port = " + backend);
        configure(
                "fe",
                "http_port = 0\nedit_log_port = 0\nquery_port = %d\nbackends = 127.0.0.1:%d".formatted(query, backend));
        return query;
    }

    @CanIgnoreReturnValue
    private static Row awaitBackend(int port, Predicate<Row> state) {
        return Waiting.forThe("frontend's view of the backend")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(
                        () -> {
                            try (Sql sql = Sql.connect(LocalCluster.HOST, port)) {
                                return sql.row("SHOW BACKENDS");
                            }
                        },
                        state);
    }

    private Path pidFile(String role) {
        return squire.home().resolve("run/" + role + ".pid");
    }

    private void configure(String role, String lines) throws IOException {
        Files.writeString(squire.home().resolve("conf/" + role + ".conf"), lines + "\n", StandardOpenOption.APPEND);
    }
}
