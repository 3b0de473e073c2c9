package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import io.squire.common.config.Config;
import io.squire.fe.error.Blame;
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
public final class Console implements Exchange.Handler {
    private static final int MAX_REQUESTS = 12;

    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final String FILES = "/console/";
    private static final String API = FILES + "api/";

    private static final String LOGIN = "login";
    private static final int MAX_BODY_BYTES = 64 << 10;
    private static final Pattern FILE = Pattern.compile("[a-z]+\\.(html|css|js|svg)");
    private static final ImmutableMap<String, String> TYPES =
            ImmutableMap.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private final ObjectMapper mapper = new ObjectMapper();
    private final Semaphore forStatements = new Semaphore(MAX_REQUESTS);
    /** Apart, since anybody may try to log in. */
    private final Semaphore forLogins = new Semaphore(MAX_REQUESTS);

    private final Visitors visitors;
    private final Statements statements;

    private final Config config;

    public Console(Visitors visitors, Statements statements, Config config) {
        this.config = config;
        this.visitors = visitors;
        this.statements = statements;
    }

    @Override
    public boolean serves(String path) {
        return path.equals("/") || path.startsWith(FILES);
    }

    @Override
    public int bytesToReadAhead() {
        return MAX_BODY_BYTES;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        exchange.setHeader(
                "Content-Security-Policy",
                "default-src 'self'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'");
        exchange.setHeader("X-Content-Type-Options", "nosniff");
        exchange.setHeader("Cache-Control", "no-store");
        try {
            // For the page too, so that no password is ever typed into it.
            exchange.requirePrivacy(config);
        } catch (SqlException e) {
            refuse(exchange, HttpURLConnection.HTTP_FORBIDDEN, e);
            return;
        }
        String path = exchange.path();
        Semaphore room = path.equals(API + LOGIN) ? forLogins : forStatements;
        if (!path.startsWith(API)) {
            sendFile(exchange, path.equals("/") || path.equals(FILES) ? "index.html" : path.substring(FILES.length()));
        } else if (!isJsonPost(exchange)) {
            // Another site's page cannot send such a request without the browser asking first.
            refuse(
                    exchange,
                    HttpURLConnection.HTTP_BAD_REQUEST,
                    SqlException.generic("Send a POST of " + Exchange.JSON_TYPE));
        } else if (!room.tryAcquire()) {
            refuse(
                    exchange,
                    HttpURLConnection.HTTP_UNAVAILABLE,
                    SqlException.generic("The console serves " + MAX_REQUESTS + " requests at once; try again"));
        } else {
            try {
                exchange.send(HttpURLConnection.HTTP_OK, answer(exchange, path.substring(API.length())));
            } catch (SqlException e) {
                refuse(exchange, statusOf(e), e);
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

    private JsonNode answer(Exchange exchange, String route) throws IOException {
        InetAddress address = exchange.address();
        if (route.equals(LOGIN)) {
            JsonNode body = exchange.body(MAX_BODY_BYTES);
            return mapper.createObjectNode()
                    .put(
                            "token",
                            visitors.logIn(
                                    body.path("user").asText(),
                                    body.path("password").asText(),
                                    address,
                                    exchange.header("Host")));
        }
        String token = exchange.bearerToken();
        if (route.equals("logout")) {
            visitors.logOut(token);
            return mapper.createObjectNode();
        }
        return statements.run(
                visitors.holderOf(token), address, Routes.statement(route, new Form(exchange.body(MAX_BODY_BYTES))));
    }

    private static boolean isJsonPost(Exchange exchange) {
        return exchange.method().equals("POST")
                && exchange.header("Content-Type").startsWith(Exchange.JSON_TYPE);
    }

    private static int statusOf(SqlException failure) {
        ErrorCode code = failure.code();
        if (failure.blame() == Blame.SERVER || failure.blame() == Blame.LIMIT) {
            return HttpURLConnection.HTTP_UNAVAILABLE;
        }
        return switch (code) {
            case ACCESS_DENIED, ACCOUNT_LOCKED -> HttpURLConnection.HTTP_UNAUTHORIZED;
            case JOB_NOT_FOUND -> HttpURLConnection.HTTP_NOT_FOUND;
            default -> code.isDenial() ? HttpURLConnection.HTTP_FORBIDDEN : HttpURLConnection.HTTP_BAD_REQUEST;
        };
    }

    private void sendFile(Exchange exchange, String name) throws IOException {
        Matcher file = FILE.matcher(name);
        try (InputStream content = file.matches() ? Console.class.getResourceAsStream(FILES + name) : null) {
            if (content == null) {
                refuse(
                        exchange,
                        HttpURLConnection.HTTP_NOT_FOUND,
                        SqlException.generic("Not found; the console is at /"));
            } else {
                exchange.send(
                        HttpURLConnection.HTTP_OK,
                        TYPES.get(file.group(1)) + "; charset=utf-8",
                        content.readAllBytes());
            }
        }
    }

    private void refuse(Exchange exchange, int status, SqlException reason) throws IOException {
        exchange.send(
                status,
                mapper.createObjectNode().put("code", reason.code().number()).put("error", reason.getMessage()));
    }
}
