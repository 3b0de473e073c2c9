package io.squire.regression.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLDecoder;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in front of an {@link S3Server} and spoils chosen requests. It passes on the bytes that were signed, one request
 * a connection. Like Amazon's, its refusals quote the caller's key and token.
 */
final class S3Gateway implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");
    private static final Pattern ACCESS_KEY = Pattern.compile("Credential=([^/]+)/");
    private static final Pattern PREFIX = Pattern.compile("[?&]prefix=([^& ]*)");
    private static final Pattern TOKEN = Pattern.compile("(?im)^x-amz-security-token: *(.*)$");

    private final S3Server store;
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Request> seen = new ConcurrentLinkedQueue<>();
    private volatile Function<Request, Treatment> rule = request -> Treatment.PASS;

    enum Treatment {
        PASS,
        STORE_THEN_FAIL,
        STORE_THEN_HANG_UP,
        /** As a proxy that retries does: the caller gets the second answer. */
        SEND_TWICE,
        FAIL,
        CONFLICT,
        SLOW_DOWN,
        DENY,
        IGNORE_CONDITION,
        NOT_IMPLEMENTED,
        /** A listing gets a page without keys first, as it may where many were deleted. */
        EMPTY_PAGE
    }

    /** @param head the request line and the headers */
    record Request(String head) {
        boolean isConditional() {
            return head.startsWith("PUT ") && head.toLowerCase(Locale.ROOT).contains("\nif-none-match:");
        }

        boolean publishesManifest() {
            return head.matches("(?s)PUT \\S+\\.manifest .*");
        }

        /** Of a listing's first page; empty for any other request. */
        Optional<String> listedPrefix() {
            return head.contains("list-type=2") && !head.contains("continuation-token")
                    ? Optional.of(URLDecoder.decode(first(PREFIX), UTF_8))
                    : Optional.empty();
        }

        String accessKey() {
            return first(ACCESS_KEY);
        }

        String token() {
            return first(TOKEN);
        }

        private String first(Pattern pattern) {
            Matcher found = pattern.matcher(head);
            return found.find() ? found.group(1) : "";
        }
    }

    S3Gateway(S3Server server) throws IOException {
        store = server;
        threads.execute(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    void treat(Function<Request, Treatment> rule) {
        this.rule = rule;
    }

    List<Request> seen() {
        return List.copyOf(seen);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException | RejectedExecutionException e) {
            // Closed.
        }
    }

    private void serve(Socket client) {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            Request request = new Request(readHead(in));
            if (request.head().contains("100-continue")) {
                client.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
            }
            String length = request.first(LENGTH);
            byte[] body = in.readNBytes(length.isEmpty() ? 0 : Integer.parseInt(length));
            seen.add(request);
            client.getOutputStream().write(answer(request, body).getBytes(ISO_8859_1));
        } catch (IOException e) {
            // The caller was killed, or gave up.
        }
    }

    private String answer(Request request, byte[] body) throws IOException {
        Treatment treatment = rule.apply(request);
        if (EnumSet.of(Treatment.STORE_THEN_FAIL, Treatment.STORE_THEN_HANG_UP, Treatment.SEND_TWICE)
                .contains(treatment)) {
            forward(request.head(), body);
        }
        String answer = switch (treatment) {
            case PASS, SEND_TWICE -> forward(request.head(), body);
            case IGNORE_CONDITION -> overwrite(request.head(), body);
            case STORE_THEN_HANG_UP -> "";
            case STORE_THEN_FAIL, FAIL -> error(500, "InternalError", request);
            case CONFLICT -> error(409, "ConditionalRequestConflict", request);
            case SLOW_DOWN -> error(503, "SlowDown", request);
            case DENY -> error(403, "AccessDenied", request);
            case NOT_IMPLEMENTED -> error(501, "NotImplemented", request);
            // To the server, a token is the key after which to go on.
            case EMPTY_PAGE ->
                reply(
                        200,
                        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>!</NextContinuationToken></ListBucketResult>");
        };
        return answer.startsWith("HTTP/1.1 403") && answer.contains("InvalidAccessKeyId")
                ? error(403, "InvalidAccessKeyId", request)
                : answer;
    }

    /** The condition is signed and must stay, so the object that it would meet goes instead. */
    private String overwrite(String head, byte[] body) throws IOException {
        String path = Splitter.on(' ').splitToList(head).get(1);
        store.directory("").delete(path.substring(S3Server.BUCKET.length() + 2));
        return forward(head, body);
    }

    private String forward(String head, byte[] body) throws IOException {
        String once = head.replaceAll("(?im)^(connection|expect):.*\r\n", "").stripTrailing()
                + "\r\nConnection: close\r\n\r\n";
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), store.port())) {
            server.setTcpNoDelay(true);
            server.getOutputStream().write(once.getBytes(ISO_8859_1));
            server.getOutputStream().write(body);
            return new String(server.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private static String error(int status, String code, Request request) {
        String body = request.head().startsWith("HEAD ")
                ? ""
                : "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Error><Code>%s</Code><Message>No way for %s</Message><AWSAccessKeyId>%2$s</AWSAccessKeyId><Token-0>%s</Token-0></Error>"
                        .formatted(code, request.accessKey(), request.token());
        return reply(status, body);
    }

    private static String reply(int status, String body) {
        return "HTTP/1.1 %d No\r\nContent-Type: application/xml\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
                .formatted(status, body.length(), body);
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }
}
