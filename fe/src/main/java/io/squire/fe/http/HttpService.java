package io.squire.fe.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.squire.common.Release;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.journal.Journal;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The frontend's HTTP port. */
public final class HttpService implements AutoCloseable {
    private static final int THREADS = 4;
    private static final int BACKLOG = 64;

    private final HttpServer server;
    private final ExecutorService threads = new ThreadPoolExecutor(
            THREADS, THREADS, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(BACKLOG), Threads.named("http"));
    private final BackendLink backends;
    private final Journal journal;

    private HttpService(HttpServer server, BackendLink backends, Journal journal) {
        this.server = server;
        this.backends = backends;
        this.journal = journal;
    }

    public static HttpService start(InetSocketAddress address, BackendLink backends, Journal journal)
            throws IOException {
        HttpService service = new HttpService(HttpServer.create(address, BACKLOG), backends, journal);
        service.server.createContext("/", service::handle);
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
        try (exchange) {
            if (!exchange.getRequestURI().getPath().equals("/api/health")) {
                send(exchange, HttpURLConnection.HTTP_NOT_FOUND, status("Not found; there is only /api/health"));
            } else if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(HttpURLConnection.HTTP_BAD_METHOD, -1);
            } else {
                Optional<String> failure = journal.failure();
                send(
                        exchange,
                        failure.isEmpty() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
                        status(failure.orElse("OK"))
                                .put("version", Release.VERSION)
                                .put("online_backend_num", backends.alive().size())
                                .put("total_backend_num", backends.statuses().size()));
            }
        }
    }

    private static ObjectNode status(String text) {
        return JsonNodeFactory.instance.objectNode().put("status", text);
    }

    private static void send(HttpExchange exchange, int code, ObjectNode json) throws IOException {
        byte[] body = (json + "\n").getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(code, exchange.getRequestMethod().equals("HEAD") ? -1 : body.length);
        if (!exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseBody().write(body);
        }
    }
}
