package io.squire.cli.local;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Picks a cluster's ports and remembers them, so that a node comes back at the address that the journal knows. */
final class Ports {
    // Below the range that systems give to outgoing connections, which could take the port of a node that is down.
    private static final int FIRST = 15_000;
    private static final int END = 32_000;
    private static final int MAX_TRIES = 1000;

    private final Path file;
    private final Properties saved = new Properties();
    private final Set<Integer> given = new HashSet<>();
    private final RandomGenerator random = new SplittableRandom();

    Ports(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            try (Reader in = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1)) {
                saved.load(in);
            }
        }
    }

    /** Takes a port that the user chose. */
    int require(int port) throws ClusterException {
        if (!take(port)) {
            throw new ClusterException("port " + port + " is in use or not allowed; choose another with --port");
        }
        return port;
    }

    /** As {@link #pick}, for a port that cannot change once it is chosen. */
    int keep(String name) throws IOException {
        Integer last = Ints.tryParse(saved.getProperty(name, ""));
        if (last != null && !take(last)) {
            throw new ClusterException(
                    "port " + last + ", at which the other frontends know " + name + ", is in use; free it");
        }
        return last == null ? pick(name) : last;
    }

    /** The port that this name had last time if it is free, or else any free one. */
    int pick(String name) throws IOException {
        Integer last = Ints.tryParse(saved.getProperty(name, ""));
        if (last != null && last >= FIRST && last < END && take(last)) {
            return last;
        }
        for (int i = 0; i < MAX_TRIES; i++) {
            int port = random.nextInt(FIRST, END);
            if (!saved.containsValue(Integer.toString(port)) && take(port)) {
                saved.setProperty(name, Integer.toString(port));
                StringWriter text = new StringWriter();
                saved.store(text, null);
                ClusterDir.replace(file, text.toString());
                return port;
            }
        }
        throw new ClusterException("found no free loopback port from " + FIRST + " to " + END);
    }

    private boolean take(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddresses.forString(LocalCluster.HOST))) {
            return given.add(port);
        } catch (IOException e) {
            return false;
        }
    }
}
