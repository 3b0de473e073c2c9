package io.squire.fe.mysql;

import io.squire.fe.session.ClientSession;
import java.time.Duration;

/** What one client, and all together, may use. */
public record ServerLimits(
        int connections, int packetBytes, Duration loginTimeout, Duration idleTimeout, long cursorDiskBytes) {

    public static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(30);

    public static ServerLimits of(int connections, long cursorDiskBytes) {
        return new ServerLimits(
                connections, ClientSession.PACKET_BYTES, LOGIN_TIMEOUT, ClientSession.IDLE_TIMEOUT, cursorDiskBytes);
    }
}
