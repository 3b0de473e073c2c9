package io.squire.regression.s3;

import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Random;

/** S3Proxy as catalogs reach it through a gateway that answers one request in ten with 409, 500 or 503. */
final class FlakyS3 implements StoreServer {
    private final S3Server store = new S3Server();
    private final S3Gateway gateway = new S3Gateway(store);
    private final S3Server.Key key = store.issue();

    FlakyS3() throws Exception {
        Random random = new Random(1);
        // S3 has a conflict only for a write.
        gateway.treat(request -> random.nextInt(10) > 0
                ? S3Gateway.Treatment.PASS
                : List.of(S3Gateway.Treatment.FAIL, S3Gateway.Treatment.SLOW_DOWN, S3Gateway.Treatment.CONFLICT)
                        .get(random.nextInt(request.isConditional() ? 3 : 2)));
    }

    @Override
    public Storage directory(String path) {
        return store.directory(path);
    }

    @Override
    public String properties() {
        return S3Server.addressProperties(gateway.port()) + ", " + key.properties();
    }

    @Override
    public void close() throws IOException {
        try (store) {
            gateway.close();
        }
    }
}
