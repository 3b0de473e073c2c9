package io.squire.fe.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The web console's files, and the routes that its script calls. Thread-safe. */
public final class Console {
    /** The port has more threads than this, so that health checks are answered beside slow pages. */
    public static final int MAX_REQUESTS = 12;

    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final String FILES = "/console/";
    private static final String API = FILES + "api/";
    private static final String JSON = "application/json";
    private static final int MAX_BODY_BYTES = 16 << 10;
    private static final Pattern FILE = Pattern.compile("[a-z]+\\.(html|css|js|svg)");
    private static final ImmutableMap<String, String> TYPES =
            ImmutableMap.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private final ObjectMapper mapper = new ObjectMapper();
    private final Semaphore room = new Semaphore(MAX_REQUESTS);
    private final Visitors visitors;
    private final Statements statements;

    public Console(Visitors visitors, Statements statements) {
        this.visitors = visitors;
        this.statements = statements;
    }

    public static boolean serves(String path) {
        return path.equals("/") || path.startsWith(FILES);
    }

    public void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (!path.startsWith(API)) {
            sendFile(exchange, path.equals("/") || path.equals(FILES) ? "index.html" : path.substring(FILES.length()));
        } else if (!isJsonPost(exchange)) {
            // Another site's page cannot send such a request without the browser asking first.
            refuse(exchange, HttpURLConnection.HTTP_BAD_REQUEST, SqlException.generic("Send a POST of " + JSON));
        } else if (!room.tryAcquire()) {
            refuse(
                    exchange,
                    HttpURLConnection.HTTP_UNAVAILABLE,
                    SqlException.generic("The console serves " + MAX_REQUESTS + " requests at once; try again"));
        } else {
            try {
                send(exchange, HttpURLConnection.HTTP_OK, answer(exchange, path.substring(API.length())));
            } catch (SqlException e) {
                refuse(exchange, statusOf(e.code()), e);
            } catch (RuntimeException e) {
                LOG.error("A console request failed unexpectedly", e);
                refuse(
                        exchange,
                        HttpURLConnection.HTTP_INTERNAL_ERROR,
                        SqlException.generic("Internal error; the frontend's log has the details"));
            } finally {
                room.release();
            }
        }
    }

    private JsonNode answer(HttpExchange exchange, String route) throws IOException {
        Headers headers = exchange.getRequestHeaders();
        InetAddress address = exchange.getRemoteAddress().getAddress();
        if (route.equals("login")) {
            JsonNode body = body(exchange);
            return mapper.createObjectNode()
                    .put(
                            "token",
                            visitors.logIn(
                                    body.path("user").asText(),
                                    body.path("password").asText(),
                                    address,
                                    Strings.nullToEmpty(headers.getFirst("Host"))));
        }
        String token = Strings.nullToEmpty(headers.getFirst("Authorization")).replaceFirst("^Bearer ", "");
        if (route.equals("logout")) {
            visitors.logOut(token);
            return mapper.createObjectNode();
        }
        return statements.run(visitors.holderOf(token), address, Routes.statement(route, body(exchange)));
    }

    private JsonNode body(HttpExchange exchange) throws IOException {
        try {
            return mapper.readTree(exchange.getRequestBody().readNBytes(MAX_BODY_BYTES));
        } catch (JsonProcessingException e) {
            // The parser's message would quote the body, which may hold a password.
            throw SqlException.generic("The request must be JSON of at most " + MAX_BODY_BYTES + " bytes");
        }
    }

    private static boolean isJsonPost(HttpExchange exchange) {
        return exchange.getRequestMethod().equals("POST")
                && Strings.nullToEmpty(exchange.getRequestHeaders().getFirst("Content-Type"))
                        .startsWith(JSON);
    }

    private static int statusOf(ErrorCode code) {
        return switch (code) {
            case ACCESS_DENIED, ACCOUNT_LOCKED -> HttpURLConnection.HTTP_UNAUTHORIZED;
            case JOB_NOT_FOUND -> HttpURLConnection.HTTP_NOT_FOUND;
            default -> code.isDenial() ? HttpURLConnection.HTTP_FORBIDDEN : HttpURLConnection.HTTP_BAD_REQUEST;
        };
    }

    private void sendFile(HttpExchange exchange, String name) throws IOException {
        Matcher file = FILE.matcher(name);
        try (InputStream content = file.matches() ? Console.class.getResourceAsStream(FILES + name) : null) {
            if (content == null) {
                refuse(
                        exchange,
                        HttpURLConnection.HTTP_NOT_FOUND,
                        SqlException.generic("Not found; the console is at /"));
            } else {
                send(
                        exchange,
                        HttpURLConnection.HTTP_OK,
                        TYPES.get(file.group(1)) + "; charset=utf-8",
                        content.readAllBytes());
            }
        }
    }

    private void refuse(HttpExchange exchange, int status, SqlException reason) throws IOException {
        send(
                exchange,
                status,
                mapper.createObjectNode().put("code", reason.code().number()).put("error", reason.getMessage()));
    }

    private void send(HttpExchange exchange, int status, JsonNode json) throws IOException {
        send(exchange, status, JSON, mapper.writeValueAsBytes(json));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Content-Type", type);
        headers.set(
                "Content-Security-Policy",
                "default-src 'self'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'");
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set("Cache-Control", "no-store");
        boolean head = exchange.getRequestMethod().equals("HEAD");
        exchange.sendResponseHeaders(status, head ? -1 : body.length);
        if (!head) {
            exchange.getResponseBody().write(body);
        }
    }
}
