package io.squire.regression.cluster;

import io.squire.cli.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code squire local} as a user runs it, from this checkout or from an unpacked package of any release. */
public final class LocalProcess implements AutoCloseable {
    private static final Pattern READY = Pattern.compile("Squire is ready on [\\d.]+:(\\d+) ");

    private static final Pattern CONSOLE = Pattern.compile("Console: +(http\\S+?)/?\\s");

    private final Process process;
    private final Thread stopper = new Thread(this::stop);
    private int port;
    private String http = "";

    private LocalProcess(Process process) {
        this.process = process;
    }

    /** Settings are read from {@code conf} in {@code dir}. The JVM options are those of the nodes. */
    public static LocalProcess start(Optional<Path> release, Path dir, Path warehouse, int backends, String jvmOptions)
            throws IOException {
        List<String> command = new ArrayList<>(release.map(
                        home -> List.of(home.resolve("bin/squire").toString()))
                .orElse(List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "io.squire.cli.Main")));
        command.addAll(
                List.of("local", "--port=0", "--dir=" + dir, "--warehouse=" + warehouse, "--backends=" + backends));
        Path output = Files.createDirectories(dir).resolve("output.txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().put("SQUIRE_JAVA_OPTS", jvmOptions);
        LocalProcess local = new LocalProcess(builder.start());
        Runtime.getRuntime().addShutdownHook(local.stopper);
        Waiting.forThe("start of squire local")
                .until(() -> !local.process.isAlive()
                        || READY.matcher(Files.readString(output)).find());
        Matcher ready = READY.matcher(Files.readString(output));
        if (!ready.find()) {
            throw new IOException(Files.readString(output));
        }
        local.port = Integer.parseInt(ready.group(1));
        Matcher console = CONSOLE.matcher(Files.readString(output));
        local.http = console.find() ? console.group(1) : "";
        return local;
    }

    /** The address of the HTTP port. */
    public String http() {
        return http;
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    /** A new connection, which names tables in full. */
    public Sql connect() throws SQLException {
        return connect("root");
    }

    /** As a user without a password. */
    public Sql connect(String user) throws SQLException {
        return Sql.connect(LocalCluster.HOST, port, user, "");
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(stopper);
        stop();
    }

    private void stop() {
        process.destroy();
        process.onExit().join();
    }
}
