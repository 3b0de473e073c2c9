package io.squire.regression.cluster;

import static java.util.Objects.requireNonNull;

import io.squire.cli.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One node as a plain process with a config file, as an operator runs it. Nothing restarts it. */
public final class Node {

    private final String role;
    private final Path home;
    private final int port;
    private final List<String> jvm = new ArrayList<>(QuickJvm.options());
    private @Nullable Process process;

    /** The port is the SQL or Thrift port of the settings. */
    public Node(String role, Path home, int port, Map<String, String> settings) throws IOException {
        this.role = role;
        this.home = Files.createDirectories(home);
        this.port = port;
        Files.write(
                home.resolve("node.conf"),
                settings.entrySet().stream()
                        .map(entry -> entry.getKey() + " = \"" + entry.getValue() + "\"")
                        .toList());
    }

    public int port() {
        return port;
    }

    public String address() {
        return LocalCluster.HOST + ":" + port;
    }

    public ProcessHandle process() {
        return requireNonNull(process).toHandle();
    }

    void addJvmOption(String option) {
        jvm.add(option);
    }

    /** The release is an unpacked package; without one, the code of this checkout runs. */
    public void start(Optional<Path> release) throws IOException {
        List<String> command = new ArrayList<>();
        if (release.isPresent()) {
            command.add(release.get().resolve("bin/squire").toAbsolutePath().toString());
        } else {
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(jvm);
            command.addAll(List.of("--add-opens=java.base/java.nio=ALL-UNNAMED", "io.squire.cli.Main"));
        }
        command.addAll(List.of(role, "--supervised", "--conf", "node.conf"));
        // The nodes of releases up to 0.2.0 have no secret by default, and neither have stub backends.
        if (release.isEmpty()) {
            command.add("--no-secret");
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        home.resolve("node.log").toFile()));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().put("SQUIRE_JAVA_OPTS", QuickJvm.variable(release));
        process = builder.start();
    }

    /** SIGTERM. Returns once the process has ended. */
    public void stop() {
        // Process.destroy would also close the node's standard input, which stops it in a hurry.
        process().destroy();
        Signals.awaitEnd(process());
    }

    public void kill() {
        if (process != null) {
            Signals.kill(process());
        }
    }
}
