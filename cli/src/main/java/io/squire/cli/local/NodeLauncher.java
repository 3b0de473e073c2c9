package io.squire.cli.local;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.squire.be.BeConfig;
import io.squire.be.MemoryBudget;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes a node's config file and the command that runs it. */
final class NodeLauncher {
    // bin/squire has the same options. The last two keep newer JDKs from warning about Lance, Arrow and Netty.
    private static final ImmutableList<String> JVM_OPTIONS = ImmutableList.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow");

    private final ClusterDir dir;
    private final Path secret;
    private final List<String> moreJvmOptions;

    NodeLauncher(ClusterDir dir, Path secret, List<String> moreJvmOptions) {
        this.dir = dir;
        this.secret = secret;
        this.moreJvmOptions = List.copyOf(moreJvmOptions);
    }

    ProcessBuilder prepare(String role, String name, Map<String, String> settings) throws IOException {
        Path conf = dir.run(name + ".conf");
        StringBuilder text =
                new StringBuilder("# Written at each start. Put your own settings in ../conf/" + role + ".conf.\n");
        Map<String, String> sorted = new TreeMap<>(settings);
        sorted.putIfAbsent(FeConfig.CLUSTER_SECRET.name(), secret.toString());
        sorted.forEach((key, value) -> text.append(key + " = " + quoted(value) + "\n"));
        ClusterDir.replace(conf, text.toString());

        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(
                role.equals("be")
                        ? MemoryBudget.of(Config.load(BeConfig.KEYS, conf)).jvmOptions()
                        : List.of());
        command.addAll(List.of(
                "-Dsquire.log.to=file", "-Dsquire.log.file=" + dir.root().relativize(dir.log(name))));
        command.addAll(moreJvmOptions);
        command.addAll(List.of("io.squire.cli.Main", role, "--supervised", "--conf", conf.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(dir.root().toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(dir.output(name).toFile()));
        // In the environment, the class path leaves the command line short enough to read in ps.
        builder.environment().put("CLASSPATH", absoluteClassPath());
        // In an ASCII locale Java cannot name other files.
        if ("ANSI_X3.4-1968".equals(System.getProperty("native.encoding"))) {
            builder.environment().put("LC_ALL", "C.UTF-8");
        }
        return builder;
    }

    private static String quoted(String value) {
        return value.contains("\"") ? "'" + value + "'" : "\"" + value + "\"";
    }

    private static String absoluteClassPath() {
        return Splitter.on(File.pathSeparatorChar)
                .omitEmptyStrings()
                .splitToStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
