package io.squire.regression.cluster;

import com.google.common.collect.ImmutableList;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** JVM options for the nodes of tests, which live so briefly that loading and compiling code is most of their cost. */
public final class QuickJvm {
    private static final ImmutableList<String> ALWAYS =
            ImmutableList.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m");

    private QuickJvm() {}

    /** For this checkout's code, with its {@link ClassArchive} if the build has made one. */
    public static List<String> options() {
        String archive = System.getProperty("squire.archive", "");
        return Stream.concat(ALWAYS.stream(), Stream.of(archive).filter(option -> !option.isEmpty()))
                .toList();
    }

    /** For SQUIRE_JAVA_OPTS. The release is an unpacked package that runs in place of this checkout. */
    public static String variable(Optional<Path> release) {
        return String.join(" ", release.isPresent() ? ALWAYS : options());
    }
}
