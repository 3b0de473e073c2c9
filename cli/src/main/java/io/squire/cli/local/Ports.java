package io.squire.cli.local;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Picks a cluster's ports and remembers them, so that a node comes back at the address that the journal knows. */
final class Ports {

    private final Path file;
    private final Properties saved = new Properties();
    private final PortClaims claims;

    Ports(Path file, PortClaims claims) throws IOException {
        this.claims = claims;
        this.file = file;
        if (Files.exists(file)) {
            try (Reader in = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1)) {
                saved.load(in);
            }
        }
    }

    /** Takes a port that the user chose. */
    int require(int port) throws ClusterException {
        if (!claims.take(port)) {
            throw new ClusterException("port " + port + " is in use or not allowed; choose another with --port");
        }
        return port;
    }

    /** As {@link #pick}, for a port that cannot change once it is chosen. */
    int keep(String name) throws IOException {
        Integer last = Ints.tryParse(saved.getProperty(name, ""));
        if (last != null && !claims.take(last)) {
            throw new ClusterException(
                    "port " + last + ", at which the other frontends know " + name + ", is in use; free it");
        }
        return last == null ? pick(name) : last;
    }

    /** The port that this name had last time if it is free, or else any free one. */
    int pick(String name) throws IOException {
        Integer last = Ints.tryParse(saved.getProperty(name, ""));
        if (last != null && last >= PortClaims.FIRST && last < PortClaims.END && claims.take(last)) {
            return last;
        }
        int port = claims.anyBut(other -> saved.containsValue(Integer.toString(other)));
        saved.setProperty(name, Integer.toString(port));
        StringWriter text = new StringWriter();
        saved.store(text, null);
        ClusterDir.replace(file, text.toString());
        return port;
    }
}
