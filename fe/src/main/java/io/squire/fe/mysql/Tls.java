package io.squire.fe.mysql;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** Whether the SQL port offers TLS, and whether it insists on it. */
public record Tls(Optional<SslContext> context, boolean required) {
    public static final Tls OFF = new Tls(Optional.empty(), false);

    /** The message of a failure names its cause and remedy. */
    public static Tls of(Config config) throws IOException {
        Optional<Path> certificate = config.get(FeConfig.SSL_CERTIFICATE);
        Optional<Path> key = config.get(FeConfig.SSL_PRIVATE_KEY);
        boolean required = config.get(FeConfig.REQUIRE_SSL);
        if (certificate.isEmpty() && key.isEmpty() && !required) {
            return OFF;
        }
        if (certificate.isEmpty() || key.isEmpty()) {
            throw new IOException("TLS needs both ssl_certificate_path and ssl_private_key_path; set them");
        }
        try {
            return new Tls(
                    Optional.of(SslContextBuilder.forServer(
                                    certificate.get().toFile(), key.get().toFile())
                            .sslProvider(SslProvider.JDK)
                            .protocols("TLSv1.3", "TLSv1.2")
                            .build()),
                    required);
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(
                    "Cannot set up TLS (" + Messages.of(e) + "); ssl_certificate_path must be a PEM chain, and"
                            + " ssl_private_key_path an unencrypted PKCS#8 key, as from 'openssl pkcs8 -topk8 -nocrypt'",
                    e);
        }
    }

    public Optional<SSLContext> forJdk() {
        return context.map(netty -> ((JdkSslContext) netty).context());
    }
}
