package io.squire.fe.mysql;

import java.time.Duration;

/** What one client, and all together, may use. */
public record ServerLimits(int connections, int packetBytes, Duration loginTimeout, Duration idleTimeout) {
    public static final int PACKET_BYTES = 32 << 20;
    public static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(30);
    public static final Duration IDLE_TIMEOUT = Duration.ofHours(8);

    public static ServerLimits of(int connections) {
        return new ServerLimits(connections, PACKET_BYTES, LOGIN_TIMEOUT, IDLE_TIMEOUT);
    }
}
