package io.squire.regression.s3;

import io.squire.be.storage.Storage;
import io.squire.be.storage.Storages;
import io.squire.common.ObjectStore;
import io.squire.common.S3Options;
import io.squire.thrift.TLocation;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.gaul.s3proxy.AccessGrant;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import org.gaul.s3proxy.nio2blob.TransientNio2BlobStore;

/** S3Proxy in this process, on loopback, with one bucket in memory. It checks every signature. */
public final class S3Server implements StoreServer {

    static final String BUCKET = "lake";
    private static final String REGION = "us-east-1";

    private final Map<String, String> secrets = new ConcurrentHashMap<>();
    private final Storages storages = new Storages();
    private final S3Proxy proxy;
    private final Key owner = issue();

    record Key(String access, String secret) {
        String properties() {
            return "'s3.access_key'='%s', 's3.secret_key'='%s'".formatted(access, secret);
        }
    }

    public S3Server() throws Exception {
        TransientNio2BlobStore store = new TransientNio2BlobStore();
        store.createContainer(BUCKET);
        proxy = S3Proxy.builder()
                .endpoint(URI.create("http://127.0.0.1:0"))
                .blobStore(store)
                .awsAuthentication(AuthenticationType.AWS_V4, owner.access(), owner.secret())
                .ignoreUnknownHeaders(true)
                .stopTimeout(0)
                .build();
        proxy.setBlobStoreLocator((identity, bucket, key) -> Optional.ofNullable(identity)
                .map(secrets::get)
                .map(secret -> new AccessGrant(secret, store))
                .orElse(null));
        proxy.start();
    }

    @Override
    public Storage directory(String path) {
        Map<String, String> options = Map.of(
                S3Options.ENDPOINT, endpoint(port()),
                S3Options.REGION, REGION,
                S3Options.ACCESS_KEY, owner.access(),
                S3Options.SECRET_KEY, owner.secret());
        return storages.at(new TLocation(ObjectStore.S3.scheme + BUCKET).setStorage_options(options))
                .child(path);
    }

    @Override
    public String properties() {
        return addressProperties(port()) + ", " + owner.properties();
    }

    static String addressProperties(int port) {
        return "'s3.endpoint'='%s', 's3.region'='%s', 'use_path_style'='true'".formatted(endpoint(port), REGION);
    }

    int port() {
        return proxy.getPort();
    }

    Key issue() {
        return accept(new Key("ACCESS" + UUID.randomUUID().toString().replace("-", ""), "secret/" + UUID.randomUUID()));
    }

    Key accept(Key key) {
        secrets.put(key.access(), key.secret());
        return key;
    }

    void revoke(Key key) {
        secrets.remove(key.access());
    }

    @Override
    public void close() throws IOException {
        try {
            proxy.stop();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    private static String endpoint(int port) {
        return "http://127.0.0.1:" + port;
    }
}
