package io.squire.be.storage;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.Failures;
import io.squire.common.Messages;
import io.squire.common.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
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
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.DeletedObject;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;

/** A bucket of S3, or of a store like it. */
final class S3Bucket implements Bucket {

    private static final int CONNECT_MS = 5_000;
    private static final int SILENCE_MS = 30_000;
    private static final int NOT_IMPLEMENTED = 501;

    /** The default starts at a second for a 503, in which another writer takes the version that a commit is for. */
    private static final BackoffStrategy PAUSES =
            BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(5));

    private final S3Access access;
    private final Map<String, String> lanceOptions;
    private final S3Client client;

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
                                        .backoffStrategy(PAUSES)
                                        .throttlingBackoffStrategy(PAUSES)
                                        .retryOnException(failure -> failure instanceof AwsServiceException refusal
                                                && refusal.statusCode() == HttpURLConnection.HTTP_CONFLICT)
                                        .build())
                        .addExecutionInterceptor(access.encryption())
                        .defaultProfileFile(ProfileFile.aggregator().build()))
                // Many stores other than Amazon's know neither trailing checksums nor signed chunks.
                .addPlugin(LegacyMd5Plugin.create())
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(settings -> settings.chunkedEncodingEnabled(false))
                .build();
    }

    String name() {
        return access.bucket();
    }

    @Override
    public boolean listsInOrder() {
        // Directory buckets do not.
        return !name().endsWith("--x-s3");
    }

    @Override
    public Map<String, String> lanceOptions() {
        return lanceOptions;
    }

    @Override
    public Optional<byte[]> get(String key, int maxBytes) throws IOException {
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

    @Override
    public byte[] getRange(String key, long offset, int length) throws IOException {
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

    @Override
    public Optional<Entry> head(String key) throws IOException {
        return call("read", key, s3 -> {
            try {
                HeadObjectResponse found =
                        s3.headObject(request -> request.bucket(name()).key(key));
                return Optional.of(entry(key, found.contentLength(), found.lastModified(), found.eTag()));
            } catch (AwsServiceException e) {
                if (e.statusCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                    return Optional.empty();
                }
                // The answer to a HEAD has no body, so only a GET tells why the store refuses.
                if (e.statusCode() < HttpURLConnection.HTTP_INTERNAL_ERROR) {
                    s3.getObject(request -> request.bucket(name()).key(key)).abort();
                }
                throw e;
            }
        });
    }

    @Override
    public Page list(String prefix, boolean byLevels, int most, @Nullable String token) throws IOException {
        ListObjectsV2Response page = call(
                "list",
                prefix,
                s3 -> s3.listObjectsV2(request -> request.bucket(name())
                        .prefix(prefix)
                        .delimiter(byLevels ? "/" : null)
                        .maxKeys(most)
                        .continuationToken(token)));
        if (Objects.equals(page.isTruncated(), true) && Strings.isNullOrEmpty(page.nextContinuationToken())) {
            throw new IOException("The store cut the listing of " + uri(prefix)
                    + " short without a continuation token; it must support ListObjectsV2");
        }
        return new Page(
                Lists.transform(
                        page.contents(),
                        object -> entry(object.key(), object.size(), object.lastModified(), object.eTag())),
                Lists.transform(page.commonPrefixes(), CommonPrefix::prefix),
                page.nextContinuationToken());
    }

    @Override
    public void upload(Path file, String key) throws IOException {
        new S3Transfers(this).upload(file, key);
    }

    @Override
    public void copy(String source, long size, String key) throws IOException {
        new S3Transfers(this).copy(source, size, key);
    }

    @Override
    public void put(String key, byte[] bytes) throws IOException {
        call(
                "write",
                key,
                s3 -> s3.putObject(request -> request.bucket(name()).key(key), RequestBody.fromBytes(bytes)));
    }

    @Override
    public Creation create(String key, byte[] bytes) throws IOException {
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

    @Override
    public void delete(String key) throws IOException {
        call(
                "delete",
                key,
                s3 -> s3.deleteObject(request -> request.bucket(name()).key(key)));
    }

    @Override
    public List<String> deleteAtOnce(List<String> keys) {
        try {
            Set<String> deleted = call(
                            "delete",
                            keys.get(0),
                            s3 -> s3.deleteObjects(request -> request.bucket(name())
                                    .delete(all -> all.objects(Lists.transform(
                                            keys,
                                            key -> ObjectIdentifier.builder()
                                                    .key(key)
                                                    .build())))))
                    .deleted()
                    .stream()
                    .map(DeletedObject::key)
                    .collect(Collectors.toSet());
            return keys.stream().filter(key -> !deleted.contains(key)).toList();
        } catch (IOException e) {
            // Not every store has this request. Any other cause shows when they are deleted one by one.
            return keys;
        }
    }

    @CanIgnoreReturnValue
    <T> T call(String verb, String key, Request<T> request) throws IOException {
        String attempt = "Cannot " + verb + " " + uri(key) + " at " + access.service() + ": ";
        try {
            return request.send(client);
        } catch (AwsServiceException e) {
            // Neither the store's own words nor the exception go further, as both may quote keys.
            String answer = attempt + "HTTP " + e.statusCode() + " " + code(e);
            throw Bucket.refusal(e.statusCode(), answer.strip() + remedy(e));
        } catch (SdkException | UncheckedIOException e) {
            throw new IOException(attempt + Failures.scrub(Messages.of(e), lanceOptions)
                    + "; check s3.endpoint, the credentials and the network");
        }
    }

    @Override
    public String toString() {
        return access.toString();
    }

    private static Entry entry(String key, long size, Instant modified, @Nullable String tag) {
        return new Entry(key, size, modified.toEpochMilli(), tag, key.endsWith("/"));
    }

    private String uri(String key) {
        return ObjectStore.S3.scheme + name() + "/" + key;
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
