package io.squire.be.worker;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.squire.be.lance.NativeLibrary;
import io.squire.be.train.KernelJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command line and environment of a worker. */
final class WorkerCommand {
    /** The descriptor on which a worker answers. Its stdout goes to stderr, so stray native output does no harm. */
    static final String REPLY_PIPE = "/dev/fd/3";

    /** Only Linux counts mapped memory against the data limit. Elsewhere the backend watches the resident size. */
    static final boolean KERNEL_CAPS_MEMORY = System.getProperty("os.name").equals("Linux");

    private static final int MIN_LANCE_THREADS = 2;
    private static final int READ_AHEAD_SHARE = 16;
    private static final long BYTES_A_LANE = 512 << 20;
    private static final long FIRST_HEAP_MIB = 192;
    private static final long MAX_HEAP_MIB = 8192;

    private WorkerCommand() {}

    static ProcessBuilder of(WorkerSettings settings, Path directory, boolean practises) {
        List<String> command = new ArrayList<>();
        // The kernel's signal also reaches a worker that is stopped. Without it, the worker exits when its pipe closes.
        Stream.of("/usr/bin/setpriv", "/bin/setpriv")
                .filter(tool -> Files.isExecutable(Path.of(tool)))
                .findFirst()
                .ifPresent(tool -> command.addAll(List.of(tool, "--pdeathsig", "KILL")));
        String cap = KERNEL_CAPS_MEMORY ? "ulimit -d " + (settings.memoryLimit() >> 10) + "; " : "";
        command.addAll(List.of("/bin/sh", "-c", "ulimit -c 0; " + cap + "exec \"$@\" 3>&1 1>&2", "squire-worker"));
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // In a smaller heap, collecting garbage takes a quarter of a text index's time.
                "-Xms" + Math.min(FIRST_HEAP_MIB, (settings.memoryLimit() >> 20) / 16) + "m",
                "-Xmx" + Math.min(MAX_HEAP_MIB, (settings.memoryLimit() >> 20) / 4) + "m",
                "-XX:+UseSerialGC",
                // Start-up code is not worth the optimising compiler's time. Hot loops still reach it.
                "-XX:Tier4InvocationThreshold=100000",
                "-XX:Tier4MinInvocationThreshold=20000",
                "-XX:Tier4CompileThreshold=200000",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:-UsePerfData",
                "-XX:ErrorFile=" + directory.resolve("crash.log"),
                "-XX:ReplayDataFile=" + directory.resolve("replay.log"),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-Dsun.misc.unsafe.memory.access=allow",
                "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                "-Dslf4j.internal.verbosity=WARN",
                "-Djava.io.tmpdir=" + directory,
                "-D" + WorkerMain.PRACTISES + "=" + practises,
                "-D" + NativeLibrary.CACHE_PROPERTY + "=" + settings.nativeCache()));
        command.addAll(KernelJvm.options());
        command.addAll(Splitter.on(' ')
                .omitEmptyStrings()
                .splitToList(System.getenv().getOrDefault("SQUIRE_WORKER_JAVA_OPTS", "")));
        command.add(WorkerMain.class.getName());
        settings.debugPoints().ifPresent(points -> command.add(points.toString()));

        ProcessBuilder builder = new ProcessBuilder(command);
        Map<String, String> environment = builder.environment();
        // Options meant for the backend, such as its heap size or a debugger's port.
        environment.keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        environment.put("CLASSPATH", System.getProperty("java.class.path"));
        environment.put("TMPDIR", directory.toString());

        environment.put("RUST_BACKTRACE", "0");
        // By default a scan reads up to 2 GiB ahead, whatever the worker may take.
        environment.putIfAbsent(
                "LANCE_DEFAULT_IO_BUFFER_SIZE", Long.toString(settings.memoryLimit() / READ_AHEAD_SHARE));
        // Others read 32 MiB ahead for each I/O thread, and each of malloc's arenas keeps what was freed in it.
        String lanes = Long.toString(Math.max(MIN_LANCE_THREADS, settings.memoryLimit() / BYTES_A_LANE));
        environment.putIfAbsent("LANCE_IO_THREADS", lanes);
        environment.putIfAbsent("MALLOC_ARENA_MAX", lanes);
        environment.put("LANCE_CPU_THREADS", Integer.toString(lanceThreads(environment.get("LANCE_CPU_THREADS"))));
        return builder;
    }

    /** Some builds deadlock on one thread. */
    private static int lanceThreads(@Nullable String chosen) {
        Integer threads = chosen == null ? null : Ints.tryParse(chosen);
        return Math.max(
                MIN_LANCE_THREADS, threads == null ? Runtime.getRuntime().availableProcessors() : threads);
    }
}
