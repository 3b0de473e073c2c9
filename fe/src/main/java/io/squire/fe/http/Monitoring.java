package io.squire.fe.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.squire.common.Release;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.job.Services;
import io.squire.fe.service.Metrics;
import io.squire.fe.time.Budget;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;

/** Health and metrics, which need no login. It also answers for every path that nothing else serves. */
public record Monitoring(Services services, LeaderLink leader, Metrics metrics) implements Exchange.Handler {
    private static final ImmutableList<String> ROUTES = ImmutableList.of("/api/health", "/api/ready", "/metrics");
    private static final Duration LEADER_WAIT = Duration.ofSeconds(2);

    @Override
    public boolean serves(String path) {
        return true;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        String path = exchange.path();
        if (!ROUTES.contains(path)) {
            exchange.send(
                    HttpURLConnection.HTTP_NOT_FOUND,
                    status("Not found; there are the console at /, LanceDB's protocol under /v1, and "
                            + String.join(", ", ROUTES)));
        } else if (!exchange.method().equals("GET")) {
            exchange.setHeader("Allow", "GET");
            exchange.send(HttpURLConnection.HTTP_BAD_METHOD, status("Send a GET"));
        } else if (path.equals("/metrics")) {
            exchange.send(
                    HttpURLConnection.HTTP_OK,
                    "text/plain; version=0.0.4; charset=utf-8",
                    metrics.scrape().getBytes(StandardCharsets.UTF_8));
        } else {
            BackendLink backends = services.link();
            Optional<String> failure =
                    services.journal().failure().or(() -> path.equals("/api/ready") ? obstacle() : Optional.empty());
            exchange.send(
                    failure.isEmpty() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
                    status(failure.orElse("OK"))
                            .put("version", Release.VERSION)
                            .put("online_backend_num", backends.alive().size())
                            .put("total_backend_num", backends.statuses().size()));
        }
    }

    /** Why statements would fail now, if they would. */
    private Optional<String> obstacle() {
        if (!leader.inTouch(Budget.start(services.clock(), LEADER_WAIT))) {
            return Optional.of(LeaderLink.NO_LEADER);
        }
        return services.link().alive().isEmpty() ? Optional.of(BackendLink.NONE_ALIVE) : Optional.empty();
    }

    private static ObjectNode status(String text) {
        return JsonNodeFactory.instance.objectNode().put("status", text);
    }
}
