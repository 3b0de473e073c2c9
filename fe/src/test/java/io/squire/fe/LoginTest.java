package io.squire.fe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.SQLException;
import java.time.Clock;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginTest {
    private static final List<String> DRIVERS = List.of("mysql", "mariadb");

    @TempDir
    Path dir;

    @Test
    void usersPasswordsAndGrantsSurviveARestartAndNoFileHoldsAPassword() throws Exception {
        try (Frontend frontend = start(Map.of("edit_log_roll_num", "3"))) {
            run(
                    frontend,
                    "mysql",
                    "user=root",
                    "CREATE USER 'ada'@'%' IDENTIFIED BY 'first-secret'",
                    "CREATE USER gone",
                    "GRANT SELECT_PRIV, alter ON *.*.* TO ada",
                    "ALTER USER ada IDENTIFIED BY 'sésame-secret'",
                    "DROP USER gone",
                    "SET PASSWORD = PASSWORD('root-secret')");
        }
        try (Frontend frontend = start(Map.of())) {
            for (String driver : DRIVERS) {
                assertThat(run(frontend, driver, "user=ada&password=sésame-secret", "SHOW GRANTS"))
                        .containsExactly("'ada'@'%'", "Yes", "Select_priv,Alter_priv", null, null, null);
                for (String login : List.of(
                        "user=ada&password=first-secret",
                        "user=ada",
                        "user=gone",
                        "user=root",
                        "user=ADA&password=sésame-secret")) {
                    assertThat(refusal(frontend, driver, login)).as(login).isEqualTo(1045);
                }
            }
        }
        try (Stream<Path> files = Files.walk(dir)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains("-secret"))
                        .as(file.toString())
                        .isFalse();
            }
        }
        try (Frontend frontend = start(Map.of("skip_localhost_auth_check", "true"))) {
            assertThat(refusal(frontend, "mysql", "user=root")).isZero();
            assertThat(refusal(frontend, "mysql", "user=ada")).isEqualTo(1045);
        }
    }

    @Test
    void aChangeThatTheJournalCannotHoldIsRefusedByItself() throws Exception {
        try (Frontend frontend = start(Map.of())) {
            String[] grants = Stream.concat(
                            Stream.of(
                                    "CREATE USER ada",
                                    "CREATE CATALOG c PROPERTIES ('type'='lance', 'warehouse'='/nowhere')"),
                            IntStream.range(0, 1024)
                                    .mapToObj(i -> "GRANT ALL ON c.`%1$s`.`%1$s%2$d` TO ada"
                                            .formatted("\u0001".repeat(1000), i)))
                    .toArray(String[]::new);
            assertThatThrownBy(() -> run(frontend, "mysql", "user=root", grants))
                    .hasMessageContaining("at most 4 MiB");
            run(frontend, "mysql", "user=root", "CREATE USER later");
            assertThat(refusal(frontend, "mysql", "user=later")).isZero();
        }
    }

    @Test
    void repeatedFailuresLockOneNameForAWhile() throws Exception {
        AtomicLong ahead = new AtomicLong();
        InstantSource time = () -> Clock.systemUTC().instant().plusSeconds(ahead.get());
        try (Frontend frontend = TestFrontend.start(
                dir,
                time.withZone(ZoneOffset.UTC),
                Map.of("max_failed_logins", "2", "failed_login_lock_second", "3600"))) {
            run(frontend, "mysql", "user=root", "CREATE USER ada IDENTIFIED BY 'right'");
            List<Integer> answers = new ArrayList<>();
            for (String password : List.of("wrong", "right", "wrong", "wrong", "right")) {
                answers.add(refusal(frontend, "mysql", "user=ada&password=" + password));
            }
            assertThat(answers).containsExactly(1045, 0, 1045, 1045, 3955);
            assertThat(refusal(frontend, "mysql", "user=root")).isZero();
            ahead.set(3600);
            assertThat(refusal(frontend, "mysql", "user=ada&password=right")).isZero();
        }
        assertThat(Files.readString(dir.resolve("log/fe.audit.log"))).containsOnlyOnce("locked_out");
    }

    @Test
    void aFrontendDoesNotListenBeyondLoopbackWhileRootHasNoPassword() {
        // An address kept for documentation, which no machine has: nothing could listen even if the check failed.
        assertThatThrownBy(() -> start(Map.of("bind_address", "192.0.2.1")))
                .hasMessageContainingAll("root has no password", "SET PASSWORD");
    }

    @Test
    void tlsIsOfferedWithTheConfiguredCertificateAndCanBeRequired() throws Exception {
        Path store = makeCertificate();
        Map<String, String> settings = Map.of(
                "ssl_certificate_path", dir + "/cert.pem",
                "ssl_private_key_path", dir + "/key.pem",
                "require_secure_transport", "true");
        try (Frontend frontend = start(settings)) {
            String mysql =
                    "&sslMode=VERIFY_IDENTITY&trustCertificateKeyStorePassword=changeit&trustCertificateKeyStoreUrl="
                            + store.toUri();
            run(frontend, "mysql", "user=root" + mysql, "CREATE USER ada IDENTIFIED BY 'right'");
            assertThat(run(frontend, "mysql", "user=ada&password=right" + mysql, "SELECT @@have_ssl"))
                    .containsExactly("YES");
            assertThat(run(
                            frontend,
                            "mariadb",
                            "user=ada&password=right&sslMode=verify-full&serverSslCert=" + dir + "/cert.pem",
                            "SELECT @@have_ssl"))
                    .containsExactly("YES");
            assertThat(refusal(frontend, "mysql", "user=ada&password=wrong" + mysql))
                    .isEqualTo(1045);
            assertThat(refusal(frontend, "mysql", "user=root&sslMode=DISABLED")).isEqualTo(3159);
        }
        assertThatThrownBy(() -> start(Map.of("require_secure_transport", "true")))
                .hasMessageContaining("ssl_certificate_path");
        assertThatThrownBy(() -> start(
                        Map.of("ssl_certificate_path", dir + "/cert.pem", "ssl_private_key_path", dir + "/cert.pem")))
                .hasMessageContaining("PKCS#8");
    }

    @Test
    void aKeyOutlivesRestartsAndWorksOverTlsOnTheHttpPort() throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(makeCertificate().toFile(), "changeit".toCharArray()));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        HttpClient http = HttpClient.newBuilder().sslContext(tls).build();
        Map<String, String> settings = Map.of(
                "ssl_certificate_path",
                dir + "/cert.pem",
                "ssl_private_key_path",
                dir + "/key.pem",
                "edit_log_roll_num",
                "2");
        List<String> keys = new ArrayList<>();
        try (Frontend frontend = start(settings)) {
            for (String name : List.of("dropped", "early", "middle", "late")) {
                keys.add(run(frontend, "mysql", "user=root", "CREATE API KEY " + name + " FOR root")
                        .get(0));
            }
            run(frontend, "mysql", "user=root", "DROP API KEY dropped");
        }
        try (Frontend frontend = start(settings)) {
            List<Integer> statuses = new ArrayList<>();
            for (String key : keys) {
                statuses.add(http.send(
                                HttpRequest.newBuilder(URI.create(
                                                "https://127.0.0.1:" + frontend.httpPort() + "/v1/table/t/insert/"))
                                        .header("x-api-key", key)
                                        .build(),
                                HttpResponse.BodyHandlers.discarding())
                        .statusCode());
            }
            // A write is refused only once the key has been taken.
            assertThat(statuses).containsExactly(401, 406, 406, 406);
        }
    }

    private Path makeCertificate() throws Exception {
        Path file = dir.resolve("store.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "fe",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=127.0.0.1",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "changeit",
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        char[] password = "changeit".toCharArray();
        KeyStore store = KeyStore.getInstance(file.toFile(), password);
        writePem("cert.pem", "CERTIFICATE", store.getCertificate("fe").getEncoded());
        writePem("key.pem", "PRIVATE KEY", store.getKey("fe", password).getEncoded());
        return file;
    }

    private void writePem(String name, String kind, byte[] content) throws IOException {
        Files.writeString(
                dir.resolve(name),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(kind, Base64.getMimeEncoder().encodeToString(content)));
    }

    private Frontend start(Map<String, String> settings) throws IOException {
        return TestFrontend.start(dir, Clock.systemUTC(), settings);
    }

    /** The error's number, or 0. */
    private static int refusal(Frontend frontend, String driver, String login) {
        return new Client(frontend.queryPort(), driver, login).refusal();
    }

    @CanIgnoreReturnValue
    private static List<String> run(Frontend frontend, String driver, String login, String... statements)
            throws SQLException {
        return new Client(frontend.queryPort(), driver, login).run(statements);
    }
}
