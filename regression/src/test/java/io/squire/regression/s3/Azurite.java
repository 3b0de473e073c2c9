package io.squire.regression.s3;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.squire.be.storage.Storage;
import io.squire.be.storage.Storages;
import io.squire.common.AzureOptions;
import io.squire.thrift.TLocation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Microsoft's emulator of Blob Storage, in memory. regression/clients/install fetches it. */
final class Azurite implements StoreServer {
    static final String CONTAINER = "lake";
    private static final String ACCOUNT = "squire";
    private static final Pattern LISTENING = Pattern.compile("listens on (http://127\\.0\\.0\\.1:\\d+)");

    final String key =
            Base64.getEncoder().encodeToString(UUID.randomUUID().toString().getBytes(StandardCharsets.UTF_8));
    private final Storages storages = new Storages();
    private final Process process;
    private final String endpoint;
    private final BlobContainerClient container;

    Azurite() throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        "node",
                        "clients/node_modules/azurite/dist/src/blob/main.js",
                        "--blobHost",
                        "127.0.0.1",
                        "--blobPort",
                        "0",
                        "--inMemoryPersistence",
                        "--disableTelemetry",
                        "--silent")
                .redirectErrorStream(true);
        builder.environment().put("AZURITE_ACCOUNTS", ACCOUNT + ":" + key);
        process = builder.start();
        endpoint = process.inputReader(StandardCharsets.UTF_8)
                        .lines()
                        .map(LISTENING::matcher)
                        .filter(Matcher::find)
                        .findFirst()
                        .orElseThrow(() -> new IOException("Azurite did not start; run regression/clients/install"))
                        .group(1)
                + "/" + ACCOUNT;
        container = new BlobContainerClientBuilder()
                .serviceVersion(BlobServiceVersion.V2023_11_03)
                .endpoint(endpoint + "/" + CONTAINER)
                .credential(new StorageSharedKeyCredential(ACCOUNT, key))
                .buildClient();
        container.create();
    }

    @Override
    public Storage directory(String path) {
        return storages.at(new TLocation("az://" + CONTAINER)
                        .setStorage_options(Map.of(
                                AzureOptions.ENDPOINT, endpoint, AzureOptions.ACCOUNT, ACCOUNT, AzureOptions.KEY, key)))
                .child(path);
    }

    @Override
    public String properties() {
        return "'azure.endpoint'='%s', 'azure.account_name'='%s', 'azure.account_key'='%s'"
                .formatted(endpoint, ACCOUNT, key);
    }

    /** As an account with a hierarchical namespace shows one. */
    void addDirectory(String key) {
        BlobClient blob = container.getBlobClient(key);
        blob.upload(BinaryData.fromBytes(new byte[0]));
        blob.setMetadata(Map.of("hdi_isfolder", "true"));
    }

    /** @param rights such as rl, to read and list */
    String signature(String rights) {
        return container.generateSas(new BlobServiceSasSignatureValues(
                OffsetDateTime.parse("2100-01-01T00:00:00Z"), BlobContainerSasPermission.parse(rights)));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
