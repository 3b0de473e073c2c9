package io.squire.cli.shell;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;

/** Who logs in, and how the connection is protected. */
public record Login(String user, String password, SslMode sslMode, Optional<Path> authority) {
    public static final Login ROOT = new Login("root", "", SslMode.DISABLED, Optional.empty());

    /** As the mysql shell names them. */
    public enum SslMode {
        DISABLED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY
    }

    void addTo(Properties options) {
        options.setProperty("user", user);
        options.setProperty("password", password);
        options.setProperty(
                "sslMode",
                switch (sslMode) {
                    case DISABLED -> "disable";
                    case REQUIRED -> "trust";
                    case VERIFY_CA -> "verify-ca";
                    case VERIFY_IDENTITY -> "verify-full";
                });
        authority.ifPresent(file ->
                options.setProperty("serverSslCert", file.toAbsolutePath().toString()));
    }

    @Override
    public String toString() {
        return user;
    }
}
