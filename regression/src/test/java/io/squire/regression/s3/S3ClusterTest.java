package io.squire.regression.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb;
import io.squire.be.storage.Storage;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Gives each test a name and a connection on one cluster and one store. After each, no key may be in an error, a job,
 * the catalog's definition, the metrics or a log.
 */
abstract class S3ClusterTest {
    private final Set<String> secrets = new HashSet<>();
    private final List<String> shown = new ArrayList<>();

    Cluster cluster;
    S3Server store;
    Sql sql;

    /** Of the test's catalog and table. */
    String name;

    @RegisterExtension
    final BeforeEachCallback join = context -> {
        Shared shared =
                context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(Shared.class);
        cluster = shared.cluster;
        store = shared.store;
        name = "s" + shared.tests.incrementAndGet();
        sql = cluster.connect();
    };

    @AfterEach
    void nothingHoldsAKey() throws Exception {
        try (Sql connection = sql;
                Stream<Path> logs = Files.list(cluster.auditLog().getParent())) {
            for (String id : sql.column("JobId", "SHOW LANCE INDEX JOBS WHERE TableName = '" + name + "'")) {
                shown.add(sql.row("SHOW LANCE INDEX JOB " + id).toString());
            }
            for (String catalog : sql.column("CatalogName", "SHOW CATALOGS LIKE '" + name + "'")) {
                shown.add(sql.row("SHOW CREATE CATALOG " + catalog).toString());
            }
            URI metrics =
                    URI.create("http://127.0.0.1:" + sql.row("SHOW FRONTENDS").get("HttpPort") + "/metrics");
            try (InputStream page = metrics.toURL().openStream()) {
                shown.add(new String(page.readAllBytes(), UTF_8));
            }
            for (Path log : logs.toList()) {
                shown.add(new String(Files.readAllBytes(log), UTF_8));
            }
        }
        assertThat(shown)
                .anyMatch(text -> text.contains("listening"))
                .anyMatch(text -> text.contains("squire_statements"))
                .anyMatch(text -> text.contains("CREATE CATALOG " + name));
        assertThat(shown).noneMatch(text -> secrets.stream().anyMatch(text::contains));
    }

    /** Copies of the latest one, up to this number. Version n is from n seconds after 2100 began. */
    static void addVersions(Storage dataset, int last) throws IOException {
        addVersions(dataset, last, Instant.parse("2100-01-01T00:00:00Z")::plusSeconds);
    }

    static void addVersions(Storage dataset, int last, LongFunction<Instant> time) throws IOException {
        Versions versions = new Versions(dataset);
        Manifest latest = versions.latest();
        String path = versions.locate(1).orElseThrow().path();
        for (long version = latest.stamp().getVersion() + 1; version <= last; version++) {
            dataset.write(
                    Versions.path(version, path),
                    Rewrites.next(
                                    latest,
                                    TransactionPb.newBuilder()
                                            .setReadVersion(version - 1)
                                            .setUuid(UUID.randomUUID().toString())
                                            .setAppend(TransactionPb.Append.getDefaultInstance())
                                            .build(),
                                    Lists.transform(latest.fragments(), FragmentEntry::message),
                                    latest.indexes().stream()
                                            .map(IndexEntry::message)
                                            .toList(),
                                    time.apply(version))
                            .toByteArray());
            latest = versions.read(version).orElseThrow();
        }
    }

    /** The statement that makes the test's catalog, behind a gateway. */
    String catalog(S3Gateway gateway, S3Server.Key key) {
        return "CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='s3://%s/%1$s', %s, %s)"
                .formatted(name, S3Server.BUCKET, S3Server.addressProperties(gateway.port()), key.properties());
    }

    /** How LanceDB reaches the same place. */
    Map<String, ?> lanceDbHandle(S3Gateway gateway, S3Server.Key key) {
        Map<String, String> storage = Map.of(
                "endpoint",
                "http://127.0.0.1:" + gateway.port(),
                "region",
                "us-east-1",
                "allow_http",
                "true",
                "aws_access_key_id",
                key.access(),
                "aws_secret_access_key",
                key.secret());
        return Map.of(
                "address",
                "s3://" + S3Server.BUCKET + "/" + name,
                "options",
                Map.of("readConsistencyInterval", 0, "storageOptions", storage));
    }

    void keepSecret(String secret) {
        secrets.add(secret);
    }

    S3Server.Key issue() {
        S3Server.Key key = store.issue();
        keepSecret(key.access());
        keepSecret(key.secret());
        return key;
    }

    void assertRefused(Answer answer, int code, String words) {
        shown.add(answer.message());
        assertThat(answer.code()).as(answer.message()).isEqualTo(code);
        assertThat(answer.message()).contains(words);
    }

    static final class Shared implements AutoCloseable {
        private final Path root = Files.createTempDirectory("squire-s3");
        private final S3Server store = new S3Server();
        private final Cluster cluster =
                Cluster.start(root, options -> options.fe("lance_index_settle_wait_second", "1"));
        private final AtomicInteger tests = new AtomicInteger();

        Shared() throws Exception {}

        @Override
        public void close() throws IOException {
            try (store) {
                cluster.close();
            }
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
