package io.squire.be.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.Failures;
import io.squire.common.Messages;
import io.squire.common.S3Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** The requests that Squire makes of one bucket. Their failures are IOExceptions that quote no key. Thread-safe. */
final class S3Bucket {
    private static final int CONNECT_MS = 5_000;
    private static final int SILENCE_MS = 30_000;
    private static final int NOT_IMPLEMENTED = 501;
    private static final int ATTEMPTS = 6;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(25);

    private final S3Access access;
    private final Map<String, String> lanceOptions;
    private final S3Client client;

    /** How a store answered a write that may only create. */
    enum Creation {
        CREATED,
        EXISTS,
        UNSUPPORTED
    }

    /** A refusal after which AWS says to try again. */
    private static final class Passing extends IOException {
        private static final long serialVersionUID = 1;

        Passing(String message) {
            super(message);
        }
    }

    interface Request<T> {
        T send(S3Client client) throws IOException;
    }

    S3Bucket(S3Access access) {
        this.access = access;
        this.lanceOptions = access.lanceOptions(System.getenv());
        this.client = S3Client.builder()
                .httpClient(UrlConnectionHttpClient.create(S3Bucket::connect))
                .endpointOverride(access.service())
                .region(Region.of(access.region()))
                .forcePathStyle(!access.virtualHosted())
                .credentialsProvider(access.keys()
                        .<AwsCredentialsProvider>map(StaticCredentialsProvider::create)
                        .orElseGet(() -> DefaultCredentialsProvider.builder().build()))
                // Nothing but the catalog decides where requests go.
                .defaultsMode(DefaultsMode.STANDARD)
                .dualstackEnabled(false)
                .fipsEnabled(false)
                .overrideConfiguration(settings -> settings.retryStrategy(
                                AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                        .maxAttempts(ATTEMPTS)
                                        .retryOnException(failure -> failure instanceof AwsServiceException refusal
                                                && refusal.statusCode() == HttpURLConnection.HTTP_CONFLICT)
                                        .build())
                        .addExecutionInterceptor(access.encryption())
                        .defaultProfileFile(ProfileFile.aggregator().build()))
                // Many stores other than Amazon's know neither trailing checksums nor signed chunks.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(settings -> settings.chunkedEncodingEnabled(false))
                .build();
    }

    String name() {
        return access.bucket();
    }

    Map<String, String> lanceOptions() {
        return lanceOptions;
    }

    /** Empty if there is no such object. */
    Optional<byte[]> get(String key, int maxBytes) throws IOException {
        return call("read", key, s3 -> {
            try (ResponseInputStream<GetObjectResponse> body =
                    s3.getObject(request -> request.bucket(name()).key(key))) {
                Long length = body.response().contentLength();
                byte[] bytes = length != null && length > maxBytes ? null : body.readNBytes(maxBytes);
                if (bytes == null || body.read() >= 0) {
                    body.abort();
                    throw new IOException(uri(key) + " is larger than the limit of " + maxBytes + " bytes");
                }
                if (length != null && length != bytes.length) {
                    throw new IOException("The connection broke while " + uri(key) + " was read");
                }
                return Optional.of(bytes);
            } catch (AwsServiceException e) {
                if (code(e).equals("NoSuchKey")) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    byte[] getRange(String key, long offset, int length) throws IOException {
        String range = "bytes=" + offset + "-" + (offset + length - 1);
        return call("read", key, s3 -> {
            try (ResponseInputStream<GetObjectResponse> body =
                    s3.getObject(request -> request.bucket(name()).key(key).range(range))) {
                byte[] bytes = body.readNBytes(length);
                if (bytes.length != length || body.read() >= 0) {
                    body.abort();
                    throw new IOException("The store did not return " + range + " of " + uri(key));
                }
                return bytes;
            }
        });
    }

    ListObjectsV2Response list(String prefix, UnaryOperator<ListObjectsV2Request.Builder> options) throws IOException {
        return call(
                "list",
                prefix,
                s3 -> s3.listObjectsV2(options.apply(
                                ListObjectsV2Request.builder().bucket(name()).prefix(prefix))
                        .build()));
    }

    void put(String key, byte[] bytes) throws IOException {
        call(
                "write",
                key,
                s3 -> s3.putObject(request -> request.bucket(name()).key(key), RequestBody.fromBytes(bytes)));
    }

    /**
     * It is repeated within a second, which keeps it close to the check before it, and only if the object is not there. The
     * condition lets at most one of the requests take effect.
     */
    Creation create(String key, byte[] bytes) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return createOnce(key, bytes);
            } catch (Passing e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(FIRST_PAUSE.multipliedBy(1L << (attempt - 1)));
                if (list(key, request -> request.maxKeys(1)).contents().stream()
                        .anyMatch(object -> object.key().equals(key))) {
                    return Creation.EXISTS;
                }
            }
        }
    }

    private Creation createOnce(String key, byte[] bytes) throws IOException {
        return call("write", key, s3 -> {
            try {
                s3.putObject(
                        request -> request.bucket(name())
                                .key(key)
                                .ifNoneMatch("*")
                                .overrideConfiguration(
                                        once -> once.addPlugin(settings -> settings.overrideConfiguration(
                                                retries -> retries.retryStrategy(AwsRetryStrategy.doNotRetry())))),
                        RequestBody.fromBytes(bytes));
                return Creation.CREATED;
            } catch (AwsServiceException e) {
                return switch (e.statusCode()) {
                    case HttpURLConnection.HTTP_PRECON_FAILED -> Creation.EXISTS;
                    case NOT_IMPLEMENTED -> Creation.UNSUPPORTED;
                    default -> throw e;
                };
            }
        });
    }

    void delete(String key) throws IOException {
        call(
                "delete",
                key,
                s3 -> s3.deleteObject(request -> request.bucket(name()).key(key)));
    }

    @CanIgnoreReturnValue
    <T> T call(String verb, String key, Request<T> request) throws IOException {
        String attempt = "Cannot " + verb + " " + uri(key) + " at " + access.service() + ": ";
        try {
            return request.send(client);
        } catch (AwsServiceException e) {
            // Neither the store's own words nor the exception go further, as both may quote keys.
            String answer = attempt + "HTTP " + e.statusCode() + " " + code(e);
            throw Set.of(409, 500, 502, 503).contains(e.statusCode())
                    ? new Passing(answer.strip() + remedy(e))
                    : new IOException(answer.strip() + remedy(e));
        } catch (SdkException | UncheckedIOException e) {
            throw new IOException(attempt + Failures.scrub(Messages.of(e), lanceOptions)
                    + "; check s3.endpoint, the credentials and the network");
        }
    }

    @Override
    public String toString() {
        return access.toString();
    }

    private String uri(String key) {
        return S3Options.SCHEME + name() + "/" + key;
    }

    private static String code(AwsServiceException failure) {
        String code = failure.awsErrorDetails() == null
                ? null
                : failure.awsErrorDetails().errorCode();
        return code != null && code.matches("\\w{1,64}") ? code : "";
    }

    private static String remedy(AwsServiceException failure) {
        return switch (failure.statusCode()) {
            case 301, 307 -> "; check s3.endpoint and s3.region";
            case 400, 401, 403 -> "; check the catalog's keys, their rights and s3.region (ALTER CATALOG changes them)";
            case 404 -> "; check the bucket's name, s3.endpoint and use_path_style";
            default -> "; the store may be overloaded or down";
        };
    }

    /** The JVM pools these connections, so a client holds nothing that must be closed. */
    private static HttpURLConnection connect(URI uri) {
        try {
            HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
            connection.setConnectTimeout(CONNECT_MS);
            connection.setReadTimeout(SILENCE_MS);
            return connection;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
