package io.squire.cli.local;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Asks a frontend's readiness route, which needs no password. */
final class Health {
    private static final int TIMEOUT_MS = 10_000;

    private Health() {}

    static int liveBackends(int httpPort) throws IOException {
        HttpURLConnection request =
                (HttpURLConnection) URI.create("http://%s:%d/api/ready".formatted(LocalCluster.HOST, httpPort))
                        .toURL()
                        .openConnection(Proxy.NO_PROXY);
        request.setConnectTimeout(TIMEOUT_MS);
        request.setReadTimeout(TIMEOUT_MS);
        try (InputStream body = request.getInputStream()) {
            return new ObjectMapper().readTree(body).path("online_backend_num").asInt();
        } finally {
            request.disconnect();
        }
    }
}
