package io.squire.be.train;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.lang.reflect.Constructor;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a JVM needs to run the SIMD kernel at its best. */
public final class KernelJvm {
    /** Without this module, a JVM uses the scalar kernel. */
    static final String VECTOR_MODULE = "jdk.incubator.vector";

    private KernelJvm() {}

    /** For a JVM like this one, on this host. */
    public static List<String> options() {
        if (ModuleFinder.ofSystem().find(VECTOR_MODULE).isEmpty()) {
            return List.of();
        }
        List<String> options = new ArrayList<>(List.of("--add-modules=" + VECTOR_MODULE));
        // On Skylake HotSpot leaves AVX-512 off, because it lowers the clock. The kernel gains far more than that.
        if (hasAvx512()) {
            options.add("-XX:UseAVX=3");
        }
        return options;
    }

    /**
     * Empty if this JVM lacks the Vector API, or the optimising compiler without which that is far slower than plain code.
     * It goes by name, since such a class is compiled apart and cannot be linked without the API.
     */
    public static <T> Optional<T> simd(String className, Class<T> type) {
        if (ModuleLayer.boot().findModule(VECTOR_MODULE).isEmpty() || !optimises()) {
            return Optional.empty();
        }
        try {
            Constructor<? extends T> constructor =
                    Class.forName(className).asSubclass(type).getDeclaredConstructor();
            constructor.setAccessible(true);
            return Optional.of(constructor.newInstance());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(className + " is missing from this build", e);
        }
    }

    /** It reads the command line, as only HotSpot can be asked for its settings. */
    public static boolean optimises() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .noneMatch(option -> option.matches("-XX:TieredStopAtLevel=[0-3]"));
    }

    private static boolean hasAvx512() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"), StandardCharsets.ISO_8859_1)) {
            return System.getProperty("os.arch").equals("amd64")
                    && lines.filter(line -> line.startsWith("flags"))
                            .limit(1)
                            .anyMatch(flags -> flags.contains(" avx512bw"));
        } catch (IOException | UncheckedIOException e) {
            return false;
        }
    }
}
