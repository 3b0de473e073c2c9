package io.squire.be.guard;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What processes really hold, which Java's own figures miss for Lance and DuckDB. */
public final class ProcessMemory {
    private static final Pattern RESIDENT = Pattern.compile("(VmRSS|RssFile):\\s*(\\d+) kB");

    private ProcessMemory() {}

    /** Without mapped files, whose pages the system takes back by itself. Zero for a process that is gone, and on other systems than Linux. */
    public static long resident(long pid) {
        try {
            Matcher size = RESIDENT.matcher(
                    Files.readString(Path.of("/proc/" + pid + "/status"), StandardCharsets.ISO_8859_1));
            return size.results()
                    .mapToLong(line -> (line.group(1).equals("VmRSS") ? 1024 : -1024) * Long.parseLong(line.group(2)))
                    .sum();
        } catch (IOException e) {
            return 0;
        }
    }

    /** Gives the system back what has been freed. */
    public static void trim() {
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            null,
                            null);
        } catch (JMException e) {
            // Before 17.0.9 the allocator keeps it for later use.
        }
    }
}
