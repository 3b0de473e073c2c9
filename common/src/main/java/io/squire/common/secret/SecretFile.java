package io.squire.common.secret;

import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;
import static java.util.Objects.requireNonNull;

import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the file of a {@link ClusterSecret}, and keeps other users out of it. */
public final class SecretFile {
    private static final Logger LOG = LoggerFactory.getLogger(SecretFile.class);
    private static final int SECRET_BYTES = 32;
    private static final Set<PosixFilePermission> PRIVATE = Set.of(OWNER_READ, OWNER_WRITE);

    private SecretFile() {}

    /** Settings that name no secret get the given file, which is made if it is missing. */
    public static Config supply(Config config, ConfigKey<Optional<Path>> key, Optional<Path> file) throws IOException {
        if (file.isEmpty() || config.get(key).isPresent()) {
            return config;
        }
        ensure(file.get());
        return config.with(key, file.get().toString());
    }

    /** Afterwards the file holds a secret, and only its owner can use it. Processes may call this at the same time. */
    public static void ensure(Path file) throws IOException {
        try {
            // A secret that was copied here may be read-only.
            if (Files.notExists(file) || Files.size(file) == 0) {
                make(file);
            }
            if (!restrict(file, "OWNER")) {
                throw new IOException("other users can open it, and its mode cannot be changed");
            }
        } catch (IOException e) {
            throw new IOException(
                    "cannot keep the cluster secret in %s (%s); make its folder yours, or set cluster_secret_file"
                            .formatted(file.toAbsolutePath(), Messages.of(e)),
                    e);
        }
    }

    /** An operator's own file may be shared with a group on purpose, or be a read-only mount. */
    static void shutOutOthers(Path file) throws IOException {
        if (!restrict(file, "OWNER|GROUP")) {
            LOG.warn("Every user of this machine can open the cluster secret {}; run chmod o-rwx on it", file);
        }
    }

    private static void make(Path file) throws IOException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        try (FileChannel channel = FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PRIVATE))) {
            // Closing the channel ends the lock.
            channel.lock();
            if (channel.size() == 0) {
                byte[] secret = new byte[SECRET_BYTES];
                new SecureRandom().nextBytes(secret);
                channel.write(StandardCharsets.US_ASCII.encode(HexFormat.of().formatHex(secret) + "\n"));
                channel.force(true);
            }
        }
    }

    /** Says whether only those classes of user have access now. */
    private static boolean restrict(Path file, String classes) throws IOException {
        Set<PosixFilePermission> mode = Files.getPosixFilePermissions(file);
        if (!mode.removeIf(permission -> !permission.name().matches("(" + classes + ")_.*"))) {
            return true;
        }
        try {
            Files.setPosixFilePermissions(file, mode);
        } catch (IOException e) {
            return false;
        }
        // Some file systems take any mode and keep none.
        if (!Files.getPosixFilePermissions(file).equals(mode)) {
            return false;
        }
        LOG.warn("Other users could open the cluster secret {}, and no longer can; replace it if one may have", file);
        return true;
    }
}
