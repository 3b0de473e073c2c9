package io.squire.regression.s3;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** An object store on loopback, with one bucket. */
public interface StoreServer extends Closeable {
    /** The one that the system property squire.store asks the SQL and fault suites to run on. */
    static Optional<StoreServer> requested() throws Exception {
        return switch (System.getProperty("squire.store", "")) {
            case "" -> Optional.empty();
            case "s3" -> Optional.of(new S3Server());
            case "flaky-s3" -> Optional.of(new FlakyS3());
            case "azure" -> Optional.of(new Azurite());
            default -> throw new IllegalArgumentException("squire.store is s3, flaky-s3 or azure");
        };
    }

    /** A directory of the bucket, as a program with rights of its own reaches it. */
    Storage directory(String path);

    /** What a catalog needs besides its type and warehouse. */
    String properties();

    /** Copies a local folder into the bucket. */
    @CanIgnoreReturnValue
    default Storage upload(Path folder, String path) throws IOException {
        Storage target = directory(path);
        for (String file : new LocalStorage(folder).sizes("").keySet()) {
            target.upload(folder.resolve(file), file);
        }
        return target;
    }
}
