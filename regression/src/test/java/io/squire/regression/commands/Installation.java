package io.squire.regression.commands;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.squire.regression.cluster.QuickJvm;
import io.squire.regression.cluster.Waiting;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A copy of bin/ and conf/ in a folder whose name has a space, for running the scripts as a user does. */
record Installation(Path home) {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    record Result(int status, String output) {}

    /** A command that is running, with both of its outputs in a file. */
    record Running(Process process, Path outputFile) implements AutoCloseable {
        String output() throws IOException {
            return Files.readString(outputFile);
        }

        Result finish() throws IOException {
            Waiting.forThe("end of the command").until(() -> !process.isAlive());
            return new Result(process.exitValue(), output());
        }

        @Override
        public void close() throws IOException {
            process.destroy();
            finish();
        }
    }

    static Installation scriptsOnly(Path root) throws IOException {
        Path home = root.toRealPath().resolve("my squire");
        for (String folder : List.of("bin", "conf")) {
            Files.createDirectories(home.resolve(folder));
            try (Stream<Path> files = Files.list(CHECKOUT.resolve(folder))) {
                for (Path file : files.toList()) {
                    Files.copy(
                            file, home.resolve(folder).resolve(file.getFileName()), StandardCopyOption.COPY_ATTRIBUTES);
                }
            }
        }
        return new Installation(home);
    }

    static Installation packaged(Path root) throws IOException {
        Installation installation = scriptsOnly(root);
        writeJar(Files.createDirectory(installation.home.resolve("lib")).resolve("squire-all.jar"));
        return installation;
    }

    /** A jar that points at the classes under test. */
    static void writeJar(Path jar) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Splitter.on(File.pathSeparatorChar)
                                .omitEmptyStrings()
                                .splitToStream(System.getProperty("java.class.path"))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    }

    Result run(String script, String... args) throws IOException {
        return start(Map.of(), script, args).finish();
    }

    /** The script's path is relative to bin/, and the working directory is the folder around the installation. */
    Running start(Map<String, String> environment, String script, String... args) throws IOException {
        Path output = Files.createTempFile(home.getParent(), "output", ".txt");
        ProcessBuilder command = new ProcessBuilder(
                        Lists.asList(home.resolve("bin").resolve(script).toString(), args))
                .directory(home.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        command.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("SQUIRE_JAVA_OPTS", QuickJvm.variable(Optional.empty()));
        command.environment().putAll(environment);
        return new Running(command.start(), output);
    }
}
