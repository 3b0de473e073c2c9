package io.squire.fe.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Strings;
import com.google.common.io.ByteStreams;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/** One request and its answer, on a thread that may block. */
public final class Exchange {
    public static final String JSON_TYPE = "application/json";

    private static final int BUFFER_BYTES = 64 << 10;
    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(
                            StreamReadConstraints.builder().maxNestingDepth(64).build())
                    .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final Request request;
    private final Response response;
    private final ByteArrayOutputStream readAhead = new ByteArrayOutputStream(0);
    private CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);

    /** Serves some of the port's paths. */
    public interface Handler {
        boolean serves(String path);

        /** A handler that reads a body from anybody states its limit here, so that no thread waits for a stalled sender. */
        default int bytesToReadAhead() {
            return 0;
        }

        void handle(Exchange exchange) throws IOException;
    }

    Exchange(Request request, Response response) {
        this.request = request;
        this.response = response;
    }

    /** Goes on once the body has arrived or is known to exceed the limit. No thread waits meanwhile. */
    void readAhead(int maxBytes, Callback then) {
        boolean whole = maxBytes == 0 || request.getLength() > maxBytes;
        while (!whole && readAhead.size() <= maxBytes) {
            Content.Chunk chunk = request.read();
            if (chunk == null) {
                request.demand(() -> readAhead(maxBytes, then));
                return;
            }
            if (Content.Chunk.isFailure(chunk)) {
                then.failed(new EofException(chunk.getFailure()));
                return;
            }
            readAhead.writeBytes(BufferUtil.toArray(chunk.getByteBuffer()));
            whole = chunk.isLast();
            chunk.release();
        }
        then.succeeded();
    }

    /** Completes once the client has taken what {@link #send} was given. */
    CompletableFuture<Void> sent() {
        return sent;
    }

    public String method() {
        return request.getMethod();
    }

    /** Still percent-encoded. */
    public String path() {
        return Strings.nullToEmpty(request.getHttpURI().getPath());
    }

    public Optional<String> parameter(String name) {
        return Optional.ofNullable(Request.extractQueryParameters(request).getValue(name));
    }

    /** Of one that may be repeated. */
    public List<String> parameters(String name) {
        return Request.extractQueryParameters(request).getValuesOrEmpty(name);
    }

    /** For a handler that reads nothing ahead. */
    public InputStream bodyStream() {
        return Request.asInputStream(request);
    }

    /** Empty text if there is none. */
    public String header(String name) {
        return Strings.nullToEmpty(request.getHeaders().get(name));
    }

    public String bearerToken() {
        return header("Authorization").replaceFirst("(?i)^Bearer ?", "");
    }

    public InetAddress address() {
        return ((InetSocketAddress) request.getConnectionMetaData().getRemoteSocketAddress()).getAddress();
    }

    public boolean isSecure() {
        return request.getConnectionMetaData().isSecure();
    }

    /** Throws unless a password or key may come this way. */
    public void requirePrivacy(Config config) {
        requirePrivacy(config, isSecure(), address());
    }

    static void requirePrivacy(Config config, boolean secure, InetAddress client) {
        boolean clear = config.get(FeConfig.CLEAR_CREDENTIALS) && !config.get(FeConfig.REQUIRE_SSL);
        if (!secure && !client.isLoopbackAddress() && !clear) {
            throw new SqlException(
                    ErrorCode.TLS_REQUIRED,
                    "Beyond loopback, passwords and keys need TLS; "
                            + (config.get(FeConfig.SSL_CERTIFICATE).isPresent()
                                    ? "use https:// on this port"
                                    : "set ssl_certificate_path and use https:// on this port, or go through a tunnel"));
        }
    }

    /** An object, or else something without members. */
    public JsonNode body(int maxBytes) throws IOException {
        byte[] body = request.getLength() > maxBytes
                ? null
                : new SequenceInputStream(
                                new ByteArrayInputStream(readAhead.toByteArray()), Request.asInputStream(request))
                        .readNBytes(maxBytes + 1);
        if (body == null || body.length > maxBytes) {
            throw new SqlException(
                    ErrorCode.PACKET_TOO_LARGE,
                    "The request's body has more than " + maxBytes + " bytes, which is the limit; send less");
        }
        try {
            JsonNode json = body.length == 0 ? JSON.createObjectNode() : JSON.readTree(body);
            if (json.isObject() || json.isNull()) {
                return json;
            }
        } catch (IOException malformed) {
            // The parser's message would quote the body, which may hold a password.
        }
        throw SqlException.generic("The request's body must be a JSON object of at most 64 levels");
    }

    /** A client that is still sending may miss the answer. */
    public void skipBody(long maxBytes) throws IOException {
        ByteStreams.exhaust(ByteStreams.limit(Request.asInputStream(request), maxBytes));
    }

    public void setHeader(String name, String value) {
        response.getHeaders().put(name, value);
    }

    public void send(int status, JsonNode json) throws IOException {
        send(status, JSON_TYPE, JSON.writeValueAsBytes(json));
    }

    /** Does not wait for the client. Throws if an answer has begun, which then ends the connection. */
    public void send(int status, String type, byte[] body) throws IOException {
        if (response.isCommitted()) {
            throw new IOException("The answer failed after it had begun");
        }
        response.setStatus(status);
        setHeader("Content-Type", type);
        sent = Callback.Completable.with(done -> response.write(true, ByteBuffer.wrap(body), done));
    }

    /** Closing it completes the answer. Until some has been sent, {@link #send} can take its place. */
    public OutputStream stream(String type) {
        setHeader("Content-Type", type);
        return new BufferedOutputStream(Content.Sink.asOutputStream(response), BUFFER_BYTES);
    }
}
