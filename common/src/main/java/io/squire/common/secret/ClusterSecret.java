package io.squire.common.secret;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.squire.common.Messages;
import io.squire.common.TextFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * Mutual TLS between nodes, from nothing but a shared secret. Each process makes a key pair, and names its certificate
 * with an HMAC of the public key. TLS proves that the peer holds that key, and the name that it knew the secret.
 */
public final class ClusterSecret {
    private static final int MIN_CHARS = 16;
    private static final int MAX_FILE_BYTES = 4096;
    // Anyone who connects sees one HMAC, so each guess at the secret must be slow.
    private static final int STRETCH_ROUNDS = 50_000;

    private final HashFunction hmac;
    private final KeyManager keys;
    private final TrustManager trust = new Trust();
    private final SSLContext context;

    private ClusterSecret(String secret) throws GeneralSecurityException, OperatorCreationException, IOException {
        hmac = Hashing.hmacSha256(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(
                        secret.toCharArray(), "squire node".getBytes(StandardCharsets.US_ASCII), STRETCH_ROUNDS, 256))
                .getEncoded());
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair pair = generator.generateKeyPair();
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("node", pair.getPrivate(), new char[0], new Certificate[] {certificate(pair)});
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, new char[0]);
        keys = factory.getKeyManagers()[0];
        context = SSLContext.getInstance("TLSv1.3");
        context.init(new KeyManager[] {keys}, new TrustManager[] {trust}, null);
    }

    /** Empty without a file. The message of a failure names its cause and remedy. */
    public static Optional<ClusterSecret> read(Optional<Path> file) throws IOException {
        if (file.isEmpty()) {
            return Optional.empty();
        }
        try {
            String secret = TextFiles.read(file.get(), MAX_FILE_BYTES).strip();
            if (secret.length() < MIN_CHARS) {
                throw new IOException(
                        "it has fewer than " + MIN_CHARS + " characters; fill it from 'openssl rand -hex 32'");
            }
            SecretFile.shutOutOthers(file.get());
            return Optional.of(new ClusterSecret(secret));
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw new IOException("cannot use cluster_secret_file " + file.get() + ": " + Messages.of(e), e);
        }
    }

    /** Refuses an address that other machines could reach without the secret. */
    public static void requireBeyondLoopback(InetAddress address, Optional<ClusterSecret> secret) throws IOException {
        if (!address.isLoopbackAddress() && secret.isEmpty()) {
            throw new IOException(
                    "bind_address " + address.getHostAddress()
                            + " is not loopback, so nodes must authenticate each other; set cluster_secret_file on all of them");
        }
    }

    public KeyManager keyManager() {
        return keys;
    }

    public TrustManager trustManager() {
        return trust;
    }

    /** Shakes hands over a connected socket, within its timeout. Throws unless the peer knows the secret. */
    public Socket secure(Socket plain, boolean asClient) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, null, plain.getPort(), true);
        socket.setEnabledProtocols(new String[] {"TLSv1.3"});
        socket.setUseClientMode(asClient);
        socket.setNeedClientAuth(true);
        try {
            socket.startHandshake();
        } catch (SSLException | SocketException e) {
            throw new IOException(
                    "the node did not prove that it has this one's cluster secret (" + Messages.of(e)
                            + "); give all nodes the same",
                    e);
        }
        return socket;
    }

    @SuppressWarnings("JavaUtilDate") // The library takes no other type. Nobody checks these dates.
    private X509Certificate certificate(KeyPair pair) throws OperatorCreationException, CertificateException {
        X500Principal name = nameOf(pair.getPublic());
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.ONE,
                                Date.from(Instant.EPOCH),
                                Date.from(Instant.parse("9999-01-01T00:00:00Z")),
                                name,
                                pair.getPublic())
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())));
    }

    private X500Principal nameOf(PublicKey key) {
        return new X500Principal("CN=" + hmac.hashBytes(key.getEncoded()));
    }

    private final class Trust extends X509ExtendedTrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (chain.length == 0
                    || !MessageDigest.isEqual(
                            chain[0].getSubjectX500Principal().getName().getBytes(StandardCharsets.UTF_8),
                            nameOf(chain[0].getPublicKey()).getName().getBytes(StandardCharsets.UTF_8))) {
                throw new CertificateException("the peer has another cluster secret");
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            checkClientTrusted(chain, type);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            checkClientTrusted(chain, type);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            checkClientTrusted(chain, type);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            checkClientTrusted(chain, type);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            checkClientTrusted(chain, type);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
