package io.squire.fe.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import io.squire.common.Messages;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.SqlException;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.CatalogProperties;
import io.squire.fe.state.RestProperties;
import io.squire.fe.time.Budget;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Exchanges JSON with the service of a REST catalog. It follows no redirect, so credentials go nowhere else. Thread-safe. */
final class RestClient {
    private static final int MAX_BODY_BYTES = 16 << 20;

    private static final int ATTEMPTS = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
    private static final ImmutableSet<Integer> PASSING = ImmutableSet.of(429, 502, 503, 504);

    private final Supplier<Duration> timeout;
    private final ObjectMapper json = new ObjectMapper();
    private final Supplier<HttpClient> http = Suppliers.memoize(
            () -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());

    RestClient(Supplier<Duration> timeout) {
        this.timeout = timeout;
    }

    /**
     * Empty if the service knows no such thing.
     *
     * @param body makes it a POST
     */
    Optional<JsonNode> send(Catalog catalog, String pathAndQuery, Optional<JsonNode> body, Budget budget) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(catalog.warehouse() + pathAndQuery));
        RestProperties.headers(catalog.properties()).forEach(request::header);
        body.ifPresent(content -> request.header("content-type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(content.toString())));
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        int status = 0;
        for (int attempt = 0; attempt == 0 || (attempt < ATTEMPTS && PASSING.contains(status)); attempt++) {
            // Every call only reads, so it is safe to repeat.
            budget.endingWithin(FIRST_PAUSE.multipliedBy((1L << attempt) - 1)).waitFor(new CompletableFuture<>());
            budget.check();
            received.reset();
            status = await(
                            catalog,
                            http.get()
                                    .sendAsync(
                                            request.build(),
                                            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                                                    chunk -> chunk.ifPresent(bytes -> keep(bytes, received)))),
                            budget)
                    .statusCode();
        }
        if (status == HttpURLConnection.HTTP_NOT_ACCEPTABLE && pathAndQuery.matches("/v1/namespace/[^/]*/list\\?.*")) {
            // A service may do without namespaces.
            return Optional.of(json.createObjectNode().set("namespaces", json.createArrayNode()));
        }
        if (status == HttpURLConnection.HTTP_NOT_FOUND) {
            return Optional.empty();
        }
        JsonNode answer = parse(received.toByteArray());
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED || status == HttpURLConnection.HTTP_FORBIDDEN) {
            throw failure(catalog, "answered HTTP " + status + "; check lance.rest.security.type and its token or key");
        }
        if (status != HttpURLConnection.HTTP_OK) {
            throw failure(
                    catalog,
                    "answered HTTP " + status + " " + answer.path("error").asText(""));
        }
        if (!answer.isObject()) {
            throw failure(catalog, "did not answer with a JSON object; check " + RestProperties.ADDRESS);
        }
        return Optional.of(answer);
    }

    /** @param problem may hold the service's words, which may quote a secret */
    static SqlException failure(Catalog catalog, String problem) {
        List<String> secrets = catalog.properties().entrySet().stream()
                .filter(property -> CatalogProperties.isSecret(property.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        return SqlException.fault("The service of catalog " + catalog.name() + " at " + catalog.warehouse() + " "
                + Messages.clean(Messages.hide(problem, secrets).strip()));
    }

    private HttpResponse<Void> await(Catalog catalog, CompletableFuture<HttpResponse<Void>> exchange, Budget budget) {
        Duration limit = timeout.get();
        try {
            if (!budget.endingWithin(limit).waitFor(exchange)) {
                budget.check();
                throw failure(
                        catalog,
                        "did not answer within " + limit.toSeconds() + " s (" + FeConfig.METADATA_TIMEOUT.name() + ")");
            }
            return exchange.join();
        } catch (CompletionException e) {
            throw failure(
                    catalog,
                    "could not be read: " + Messages.of(requireNonNull(e.getCause())) + "; check "
                            + RestProperties.ADDRESS);
        } finally {
            exchange.cancel(true);
        }
    }

    private static void keep(byte[] bytes, ByteArrayOutputStream received) {
        if (received.size() + bytes.length > MAX_BODY_BYTES) {
            throw new IllegalStateException("its answer is larger than the limit of " + MAX_BODY_BYTES + " bytes");
        }
        received.writeBytes(bytes);
    }

    private JsonNode parse(byte[] body) {
        try {
            return json.readTree(body);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }
}
