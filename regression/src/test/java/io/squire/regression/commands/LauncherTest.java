package io.squire.regression.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.Release;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.commands.Installation.Result;
import io.squire.regression.commands.Installation.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** bin/squire in a checkout whose mvnw only counts its runs, since a real one would rebuild the classes under test. */
class LauncherTest {
    private static final Result VERSION = new Result(0, "Squire " + Release.VERSION + "\n");

    @TempDir
    Path root;

    private Installation checkout;
    private Path home;

    @BeforeEach
    void layOutACheckout() throws IOException {
        checkout = Installation.scriptsOnly(root);
        home = checkout.home();
        Files.writeString(home.resolve("pom.xml"), "  <version>1</version>\n");
        for (String module : List.of("thrift", "common", "fe", "be", "cli")) {
            Files.createDirectories(home.resolve(module + "/src/main"));
            Files.createFile(home.resolve(module + "/pom.xml"));
            Installation.writeJar(
                    Files.createDirectory(home.resolve(module + "/target")).resolve("squire-" + module + "-1.jar"));
        }
        Files.writeString(
                home.resolve("cli/target/dependencies"),
                Files.createFile(home.resolve("a library.jar")).toString());
        script(
                home.resolve("mvnw"),
                "echo run >> builds; while [ -e slow ]; do sleep 0.05; done; if [ -e broken ]; then echo 'no such symbol'; exit 1; fi");
    }

    @Test
    void buildsOnlyWhenASourceIsNewerOrALibraryIsGone() throws IOException {
        assertThat(checkout.run("squire", "--version").output())
                .startsWith("Building")
                .endsWith(VERSION.output());
        assertThat(checkout.run("squire", "--version")).isEqualTo(VERSION);
        assertThat(builds()).isEqualTo(1);

        Path stamp = home.resolve("target/launcher/stamp");
        Files.setLastModifiedTime(stamp, FileTime.fromMillis(0));
        checkout.run("squire", "--version");
        assertThat(builds()).isEqualTo(2);

        Files.delete(home.resolve("a library.jar"));
        checkout.run("squire", "--version");
        assertThat(builds()).isEqualTo(3);
    }

    @Test
    void twoAtOnceShareOneBuild() throws IOException {
        Path slow = Files.createFile(home.resolve("slow"));
        try (Running first = checkout.start(Map.of(), "squire", "--version");
                Running second = checkout.start(Map.of(), "squire", "--version")) {
            try {
                Waiting.forThe("one to wait")
                        .until(() -> (first.output() + second.output()).contains("Waiting for the build"));
            } finally {
                Files.delete(slow);
            }

            assertThat(List.of(first.finish(), second.finish()))
                    .allMatch(result -> result.output().endsWith(VERSION.output()));
        }
        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void theLockOfAKilledBuildIsTakenOver() throws IOException {
        long dead = new ProcessBuilder("true").start().onExit().join().pid();
        Files.createSymbolicLink(
                Files.createDirectories(home.resolve("target/launcher")).resolve("lock"), Path.of(Long.toString(dead)));

        assertThat(checkout.run("squire", "--version").output()).endsWith(VERSION.output());
    }

    @Test
    void aFailedBuildShowsItsErrorAndIsTriedAgain() throws IOException {
        Path broken = Files.createFile(home.resolve("broken"));
        Result failed = checkout.run("squire", "--version");
        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.output()).contains("no such symbol", "build.log");

        Files.delete(broken);
        assertThat(checkout.run("squire", "--version").status()).isZero();
    }

    @Test
    void worksThroughAChainOfSymbolicLinks() throws IOException {
        Files.createSymbolicLink(root.resolve("first"), Path.of("my squire/bin/squire"));
        Path link = Files.createSymbolicLink(
                Files.createDirectory(root.resolve("tools")).resolve("sq"), root.resolve("first"));

        assertThat(checkout.run(link.toString(), "--version").output()).endsWith(VERSION.output());
    }

    @ParameterizedTest
    @CsvSource({"1.8.0_402, is Java 8", "11.0.2, is Java 11", "17.0.9, has no compiler"})
    void anUnfitJavaIsNamed(String version, String complaint) throws IOException {
        script(
                Files.createDirectories(root.resolve("old/bin")).resolve("java"),
                "echo 'openjdk version \"" + version + "\"' >&2");

        Result result = checkout.start(Map.of("JAVA_HOME", root.resolve("old").toString()), "squire", "local")
                .finish();

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.output()).contains(complaint, "JDK 17");
    }

    private int builds() throws IOException {
        return Files.readAllLines(home.resolve("builds")).size();
    }

    private static void script(Path file, String body) throws IOException {
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
