package io.squire.fe.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.squire.common.Release;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.job.Services;
import io.squire.fe.service.Metrics;
import io.squire.fe.time.Budget;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The frontend's HTTP port. */
public final class HttpService implements AutoCloseable {
    private static final int THREADS = Console.MAX_REQUESTS + 4;
    private static final int BACKLOG = 64;
    private static final ImmutableList<String> ROUTES = ImmutableList.of("/api/health", "/api/ready", "/metrics");
    private static final Duration LEADER_WAIT = Duration.ofSeconds(2);

    private final HttpServer server;
    private final ExecutorService threads = new ThreadPoolExecutor(
            THREADS, THREADS, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(BACKLOG), Threads.named("http"));
    private final Services services;
    private final LeaderLink leader;
    private final Metrics metrics;

    private HttpService(HttpServer server, Services services, LeaderLink leader, Metrics metrics) {
        this.server = server;
        this.services = services;
        this.leader = leader;
        this.metrics = metrics;
    }

    public static HttpService start(
            InetSocketAddress address, Services services, LeaderLink leader, Metrics metrics, Console console)
            throws IOException {
        HttpService service = new HttpService(HttpServer.create(address, BACKLOG), services, leader, metrics);
        service.server.createContext("/", exchange -> {
            try (exchange) {
                if (Console.serves(exchange.getRequestURI().getPath())) {
                    console.handle(exchange);
                } else {
                    service.handle(exchange);
                }
            }
        });
        service.server.setExecutor(service.threads);
        service.server.start();
        return service;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }

    private void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (!ROUTES.contains(path)) {
            send(
                    exchange,
                    HttpURLConnection.HTTP_NOT_FOUND,
                    status("Not found; there are the console at /, and " + String.join(", ", ROUTES)));
        } else if (!exchange.getRequestMethod().equals("GET")) {
            exchange.getResponseHeaders().set("Allow", "GET");
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_BAD_METHOD, -1);
        } else if (path.equals("/metrics")) {
            send(exchange, HttpURLConnection.HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", metrics.scrape());
        } else {
            BackendLink backends = services.link();
            Optional<String> failure =
                    services.journal().failure().or(() -> path.equals("/api/ready") ? obstacle() : Optional.empty());
            send(
                    exchange,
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

    private static void send(HttpExchange exchange, int code, ObjectNode json) throws IOException {
        send(exchange, code, "application/json", json + "\n");
    }

    private static void send(HttpExchange exchange, int code, String type, String text) throws IOException {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(code, exchange.getRequestMethod().equals("HEAD") ? -1 : body.length);
        if (!exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseBody().write(body);
        }
    }
}
