package io.squire.be.storage;

import com.azure.core.http.rest.PagedIterable;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Configuration;
import com.azure.core.util.Context;
import com.azure.core.util.polling.LongRunningOperationStatus;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.models.ParallelTransferOptions;
import com.azure.storage.blob.options.BlobUploadFromFileOptions;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.Failures;
import io.squire.common.Messages;
import io.squire.common.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A container of Azure Blob Storage. */
final class AzureContainer implements Bucket {
    private static final long BLOCK_BYTES = 16 << 20;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private final AzureAccess access;
    private final Map<String, String> lanceOptions;
    private final BlobContainerClient client;
    private final BlobContainerClient once;

    private interface Request<T> {
        T send() throws IOException;
    }

    AzureContainer(AzureAccess access) {
        this.access = access;
        this.lanceOptions = access.lanceOptions(System.getenv());
        this.client = client(access, ATTEMPTS);
        this.once = client(access, 1);
    }

    @Override
    public Map<String, String> lanceOptions() {
        return lanceOptions;
    }

    @Override
    public boolean listsInOrder() {
        return true;
    }

    @Override
    public Optional<byte[]> get(String key, int maxBytes) throws IOException {
        return call("read", key, () -> {
            try {
                byte[] bytes = download(key, 0, maxBytes + 1L);
                if (bytes.length > maxBytes) {
                    throw new IOException(uri(key) + " is larger than the limit of " + maxBytes + " bytes");
                }
                return Optional.of(bytes);
            } catch (BlobStorageException e) {
                if (BlobErrorCode.BLOB_NOT_FOUND.equals(e.getErrorCode())) {
                    return Optional.empty();
                } else if (BlobErrorCode.INVALID_RANGE.equals(e.getErrorCode())) {
                    return Optional.of(new byte[0]);
                }
                throw e;
            }
        });
    }

    @Override
    public byte[] getRange(String key, long offset, int length) throws IOException {
        byte[] bytes = call("read", key, () -> download(key, offset, length));
        if (bytes.length != length) {
            throw new IOException("The store did not return " + length + " bytes from " + offset + " of " + uri(key));
        }
        return bytes;
    }

    @Override
    public Optional<Entry> head(String key) throws IOException {
        return call("read", key, () -> {
            try {
                BlobProperties found = client.getBlobClient(key).getProperties();
                return Optional.of(
                        entry(key, found.getBlobSize(), found.getLastModified(), found.getETag(), found.getMetadata()));
            } catch (BlobStorageException e) {
                if (BlobErrorCode.BLOB_NOT_FOUND.equals(e.getErrorCode())) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    @Override
    public Page list(String prefix, boolean byLevels, int most, @Nullable String token) throws IOException {
        ListBlobsOptions options = new ListBlobsOptions()
                .setPrefix(prefix)
                .setMaxResultsPerPage(most)
                .setDetails(new BlobListDetails().setRetrieveMetadata(!byLevels));
        return call("list", prefix, () -> {
            PagedIterable<BlobItem> all =
                    byLevels ? client.listBlobsByHierarchy("/", options, null) : client.listBlobs(options, null);
            PagedResponse<BlobItem> page = (token == null ? all.iterableByPage() : all.iterableByPage(token))
                    .iterator()
                    .next();
            return new Page(
                    page.getValue().stream()
                            .filter(item -> !item.isPrefix())
                            .map(item -> entry(
                                    item.getName(),
                                    item.getProperties().getContentLength(),
                                    item.getProperties().getLastModified(),
                                    item.getProperties().getETag(),
                                    item.getMetadata()))
                            .toList(),
                    page.getValue().stream()
                            .filter(BlobItem::isPrefix)
                            .map(BlobItem::getName)
                            .toList(),
                    page.getContinuationToken());
        });
    }

    @Override
    public void put(String key, byte[] bytes) throws IOException {
        call(
                "write",
                key,
                () -> client.getBlobClient(key).getBlockBlobClient().upload(BinaryData.fromBytes(bytes), true));
    }

    @Override
    public Creation create(String key, byte[] bytes) throws IOException {
        return call("write", key, () -> {
            try {
                once.getBlobClient(key).getBlockBlobClient().upload(BinaryData.fromBytes(bytes), false);
                return Creation.CREATED;
            } catch (BlobStorageException e) {
                if (BlobErrorCode.BLOB_ALREADY_EXISTS.equals(e.getErrorCode())
                        || e.getStatusCode() == HttpURLConnection.HTTP_PRECON_FAILED) {
                    return Creation.EXISTS;
                }
                throw e;
            }
        });
    }

    @Override
    public void upload(Path file, String key) throws IOException {
        call(
                "write",
                key,
                () -> client.getBlobClient(key)
                        .uploadFromFileWithResponse(
                                new BlobUploadFromFileOptions(file.toString())
                                        .setParallelTransferOptions(new ParallelTransferOptions()
                                                .setMaxSingleUploadSizeLong(BLOCK_BYTES)
                                                .setBlockSizeLong(BLOCK_BYTES)
                                                .setMaxConcurrency(2)),
                                null,
                                Context.NONE));
    }

    @Override
    public void copy(String source, long size, String key) throws IOException {
        String from = client.getBlobClient(source).getBlobUrl() + (access.signed() ? "?" + access.secret() : "");
        LongRunningOperationStatus status = call(
                "write",
                key,
                () -> client.getBlobClient(key)
                        .beginCopy(from, FIRST_PAUSE)
                        .waitForCompletion()
                        .getStatus());
        if (!status.equals(LongRunningOperationStatus.SUCCESSFULLY_COMPLETED)) {
            throw new IOException("Copying " + uri(source) + " ended as " + status + "; run the statement again");
        }
    }

    @Override
    public void delete(String key) throws IOException {
        call("delete", key, () -> client.getBlobClient(key).deleteIfExists());
    }

    @Override
    public String toString() {
        return access.toString();
    }

    /** An account with a hierarchical namespace shows each directory as an empty blob. */
    private static Entry entry(
            String key, long size, OffsetDateTime modified, String tag, @Nullable Map<String, String> metadata) {
        boolean directory = metadata != null
                && metadata.entrySet().stream()
                        .anyMatch(item -> item.getKey().equalsIgnoreCase("hdi_isfolder")
                                && Boolean.parseBoolean(item.getValue()));
        return new Entry(key, size, modified.toInstant().toEpochMilli(), tag, directory || key.endsWith("/"));
    }

    private byte[] download(String key, long offset, long length) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        client.getBlobClient(key)
                .downloadStreamWithResponse(
                        bytes,
                        new BlobRange(offset, length),
                        new DownloadRetryOptions().setMaxRetryRequests(ATTEMPTS),
                        null,
                        false,
                        null,
                        Context.NONE);
        return bytes.toByteArray();
    }

    @CanIgnoreReturnValue
    private <T> T call(String verb, String key, Request<T> request) throws IOException {
        String attempt = "Cannot " + verb + " " + uri(key) + " at " + access.endpoint() + ": ";
        try {
            return request.send();
        } catch (BlobStorageException e) {
            // Neither the store's own words nor the exception go further, as both may quote a signature.
            String code = String.valueOf(e.getErrorCode());
            throw Bucket.refusal(
                    e.getStatusCode(),
                    attempt + "HTTP " + e.getStatusCode() + (code.matches("[A-Z]\\w{1,64}") ? " " + code : "")
                            + switch (e.getStatusCode()) {
                                case 400, 401, 403 ->
                                    "; check the catalog's key or token, its rights and its expiry (ALTER CATALOG changes them)";
                                case 404 -> "; check the container's name and azure.endpoint";
                                default -> "; the store may be overloaded or down";
                            });
        } catch (RuntimeException e) {
            throw new IOException(attempt + Failures.scrub(Messages.of(e), lanceOptions)
                    + "; check azure.endpoint, the credentials and the network");
        }
    }

    private String uri(String key) {
        return ObjectStore.AZURE.scheme + access.container() + "/" + key;
    }

    private static BlobContainerClient client(AzureAccess access, int attempts) {
        BlobContainerClientBuilder builder = new BlobContainerClientBuilder()
                .configuration(Configuration.NONE)
                .serviceVersion(BlobServiceVersion.V2023_11_03)
                .endpoint(access.endpoint() + "/" + access.container())
                .retryOptions(new RequestRetryOptions(
                        RetryPolicyType.EXPONENTIAL, attempts, null, FIRST_PAUSE, LONGEST_PAUSE, null));
        return (access.signed()
                        ? builder.sasToken(access.secret())
                        : builder.credential(new StorageSharedKeyCredential(access.account(), access.secret())))
                .buildClient();
    }
}
