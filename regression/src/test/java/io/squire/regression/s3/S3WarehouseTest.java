package io.squire.regression.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.squire.be.storage.Storage;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.s3.S3Gateway.Request;
import io.squire.regression.s3.S3Gateway.Treatment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has a catalog, a key and a gateway of its own. */
class S3WarehouseTest extends S3ClusterTest {
    private static final String CREATE = "CREATE INDEX i ON %s (x) USING BTREE";
    private static final String SEARCH =
            "SELECT id FROM vector_search('table'='%s', 'column'='v', 'query_vector'='[1,0,0,0,0,0,0,0]', 'top_k'='10', 'nprobes'='%d') ORDER BY _distance";

    @TempDir
    Path root;

    private S3Gateway gateway;
    private S3Server.Key key;
    private Storage dataset;
    private OutsideWriter outside;
    private Jobs jobs;

    @BeforeEach
    void createCatalog() throws Exception {
        gateway = new S3Gateway(store);
        key = issue();
        dataset = store.directory(name + "/" + name + ".lance");
        outside = Table.numbers()
                .with(Column.vector("v", 8))
                .with(Column.text("t", row -> "word " + row))
                .inFragmentsOf(1000)
                .create(dataset, 2000);
        jobs = new Jobs(cluster, name);

        sql.run(catalog(gateway, key));
        sql.run("SWITCH " + name);
    }

    @AfterEach
    void closeGateway() throws IOException {
        gateway.close();
    }

    @Test
    void indexesAreBuiltInPlaceAndThroughACloneAndLeaveNothingElse() throws Exception {
        sql.run(create());
        sql.run("CREATE INDEX n ON " + table() + " (t) USING NGRAM");
        sql.run("CREATE INDEX f ON " + table() + " (t) USING INVERTED");
        sql.run("DROP INDEX f ON " + table());

        assertThat(sql.column("Key_name", "SHOW INDEX FROM " + table())).containsExactlyInAnyOrder("i", "n");
        assertThat(sql.column("id", "SELECT id FROM " + table() + " WHERE x = 1500"))
                .containsExactly("1500");
        assertThat(Damage.in(dataset)).isEmpty();
        assertThat(dataset.sizes("").keySet()).noneMatch(file -> file.matches(".*(/clone/|/probe|\\.manifest-).*"));
        assertThat(gateway.seen())
                .filteredOn(request -> request.head().startsWith("PUT "))
                .isNotEmpty()
                .allMatch(
                        request -> request.head().startsWith("PUT /" + S3Server.BUCKET + "/" + dataset.objectKey("")));
        // The backends' environment has other keys and a token.
        assertThat(gateway.seen())
                .allMatch(request -> request.accessKey().equals(key.access())
                        && request.token().isEmpty());
    }

    @Test
    void aPolicyCompactsAndCleansUp() throws Exception {
        sql.run(create());
        sql.run("CREATE INDEX f ON " + table() + " (t) USING NGRAM");
        outside.delete("id % 2 = 0 OR id > 1400");
        new OutsideWriter(dataset, outside.table().inFragmentsOf(50)).append(2000, 2800);
        sql.run("ALTER CATALOG " + name + " SET UPKEEP ('compact'='true', 'retain'='0s') FORCE");
        // A vacuum leaves only its guards.
        String state = """
                SELECT concat(FRAGMENTS, ' ', (SELECT count(*) FROM information_schema.lance_versions
                    WHERE TABLE_CATALOG = '%1$s' AND OPERATION != 'guard'), ' ', `ROWS`, ' ', STATUS) AS s
                FROM information_schema.lance_tables WHERE TABLE_CATALOG = '%1$s'
                """.formatted(name);
        Waiting.forThe("compaction and clean-up")
                .pollInterval(Duration.ofMillis(500))
                .until(() -> sql.column("s", state).equals(List.of("1 0 1500 ok")));
        sql.run("ALTER CATALOG " + name + " UNSET UPKEEP");
        jobs.await("State", "COMMITTED");

        assertThat(dataset.list("data")).hasSize(1);
        assertThat(dataset.list("_indices")).hasSize(2);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void anIndexIsTunedExtendedAndChecked() throws Exception {
        sql.run("CREATE INDEX i ON " + table()
                + " (v) USING ANN PROPERTIES ('num_partitions'='2', 'target_recall'='0.6')");
        outside.append(2000, 2050);

        sql.run("BUILD INDEX i ON " + table());

        assertThat(jobs.latest().orElseThrow().get("Work")).isEqualTo("Indexed 50 rows");
        Row finding = sql.row("CHECK INDEX i ON " + table());
        assertThat(finding.get("Status")).as(finding.get("Detail")).isEqualTo("ok");
        assertThat(dataset.sizes("").keySet()).noneMatch(file -> file.contains("/clone/"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void searchesUseTheirIndexes(boolean stableRowIds) throws Exception {
        OutsideWriter writer =
                outside.recreate(stableRowIds ? outside.table().withStableRowIds() : outside.table(), 0, 2000);
        sql.run("CREATE INDEX i ON " + table()
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='2')");
        sql.run("CREATE INDEX f ON " + table() + " (t) USING INVERTED");
        writer.append(2000, 2300);
        sql.run("BUILD INDEX i ON " + table());
        writer.delete("id < 1000 OR id % 3 = 0");
        writer.append(2300, 2310);
        String search =
                "SELECT id FROM vector_search('table'='%s', 'column'='v', 'query_vector'='[1,0,0,0,0,0,0,0]', 'top_k'='40', %s)";

        List<String> found = sql.column("id", search.formatted(table(), "'nprobes'='2'"));
        assertThat(sql.rows("SHOW WARNINGS")).isEmpty();
        assertThat(found).isEqualTo(sql.column("id", search.formatted(table(), "'use_index'='false'")));
        assertThat(sql.column(
                        "id",
                        "SELECT id FROM full_text_search('table'='" + table() + "', 'column'='t', 'query'='1501')"))
                .containsExactly("1501");
        assertThat(sql.rows("SHOW WARNINGS")).isEmpty();

        sql.run("CREATE INDEX second ON " + table()
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'metric'='cosine')");
        List<String> scanned = sql.column("id", search.formatted(table(), "'metric'='cosine'"));
        assertThat(sql.row("SHOW WARNINGS").get("Message")).contains("only the first index");
        assertThat(scanned)
                .isEqualTo(sql.column("id", search.formatted(table(), "'metric'='cosine', 'use_index'='false'")));
    }

    @Test
    void anyKeyWorks() throws Exception {
        Path local = root.resolve(name + ".lance");
        Table.numbers().inFragmentsOf(2).create(local, 10);
        store.upload(local, name + "/d=1/a+b%20c.lance");
        store.upload(local, name + "/d=1/é #?%41+f.lance");

        assertThat(sql.column("Tables_in_d=1", "SHOW TABLES FROM `d=1`")).containsExactly("a+b%20c", "é #?%41+f");
        for (String odd : List.of("`d=1`.`a+b%20c`", "`d=1`.`é #?%41+f`")) {
            sql.run(CREATE.formatted(odd));
            sql.run("OPTIMIZE TABLE " + odd);
            assertThat(sql.column("id", "SELECT id FROM " + odd + " WHERE x = 7"))
                    .containsExactly("7");
            assertThat(sql.rows("SHOW WARNINGS")).isEmpty();
        }
        assertThat(store.directory(name + "/d=1").list("")).containsExactly("a+b%20c.lance", "é #?%41+f.lance");
        assertThat(gateway.seen())
                .allMatch(request -> request.accessKey().equals(key.access())
                        && request.token().isEmpty());
    }

    @Test
    void aResidentSearchMostlyTakesTwoRequestsAndSeesEveryChange() throws Exception {
        sql.run("CREATE INDEX i ON " + table() + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        sql.run("WARM UP INDEX i ON " + table());
        String search = "SELECT id FROM " + table() + " ORDER BY v <-> '" + Arrays.toString(Column.vectorAt(2005, 8))
                + "' LIMIT 1";

        Waiting.forThe("search of two requests").until(() -> {
            int before = gateway.seen().size();
            sql.run(search);
            return gateway.seen().size() - before == 2;
        });

        outside.append(2000, 2010);
        assertThat(sql.column("id", search)).containsExactly("2005");
        dataset.write(".lance-deregistered", new byte[1]);
        assertRefused(sql.attempt(search), 1051, "Unknown table");
    }

    @ParameterizedTest
    @EnumSource(names = {"STORE_THEN_FAIL", "STORE_THEN_HANG_UP", "SEND_TWICE"})
    void aManifestWhoseReplyIsLostIsReportedAsCommitted(Treatment loss) throws Exception {
        gateway.treat(request -> request.publishesManifest() ? loss : Treatment.PASS);

        sql.run(create());

        assertThat(jobs.await("State", "COMMITTED").get("CommittedVersion")).isEqualTo("2");
        assertThat(Datasets.version(dataset)).isEqualTo(2);
        assertThat(gateway.seen()).filteredOn(Request::publishesManifest).hasSize(1);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"FAIL", "CONFLICT", "SLOW_DOWN"})
    void noBuildIsLostToRefusalsThatPass(Treatment refusal) throws Exception {
        AtomicInteger conditional = new AtomicInteger();
        AtomicInteger others = new AtomicInteger();
        gateway.treat(request -> request.isConditional()
                ? (conditional.incrementAndGet() % 3 > 0 ? refusal : Treatment.PASS)
                : others.incrementAndGet() % 10 == 0 ? Treatment.SLOW_DOWN : Treatment.PASS);
        sql.run(create());
        assertThat(Datasets.version(dataset)).isEqualTo(2);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void everyWriteAsksForTheCatalogsEncryption() throws Exception {
        sql.run("ALTER CATALOG " + name
                + " SET PROPERTIES ('s3.server_side_encryption'='aws:kms', 's3.sse_kms_key_id'='alias/lake')");
        sql.run("CREATE INDEX n ON " + table() + " (t) USING NGRAM");
        assertThat(gateway.seen())
                .map(request -> request.head().toLowerCase(Locale.ROOT))
                .filteredOn(head -> head.startsWith("put "))
                .isNotEmpty()
                .allSatisfy(head -> assertThat(head)
                        .contains(
                                "x-amz-server-side-encryption: aws:kms",
                                "x-amz-server-side-encryption-aws-kms-key-id: alias/lake"));
    }

    @Test
    void requestsHardlyGrowWithTheVersions() throws Exception {
        addVersions(dataset, 1100);
        assertThat(sql.rows("EXPLAIN SELECT id FROM " + table()).toString()).contains("version=1100");
        assertThat(gateway.seen()).noneMatch(request -> request.head().contains("continuation-token"));
        int before = gateway.seen().size();
        assertThat(sql.rows("EXPLAIN SELECT id FROM " + table() + " FOR TIME AS OF '2100-01-01 00:01:40'")
                        .toString())
                .contains("version=100,");
        assertThat(gateway.seen().size() - before).isLessThan(100);
    }

    @Test
    void aCommitIsUnknownOnlyWhileStorageIsUnreadable() throws Exception {
        AtomicBoolean written = new AtomicBoolean();
        gateway.treat(request -> written.get()
                ? Treatment.DENY
                : request.publishesManifest() && !written.getAndSet(true) ? Treatment.STORE_THEN_FAIL : Treatment.PASS);

        assertRefused(sql.attempt(create()), 5104, "AccessDenied");
        outside.append(2000, 2010);
        assertThat(jobs.latest().orElseThrow().get("State")).isEqualTo("UNKNOWN");
        assertRefused(
                sql.attempt("ALTER CATALOG " + name + " SET PROPERTIES ('s3.endpoint'='http://127.0.0.1:" + store.port()
                        + "')"),
                1105,
                "cannot be moved");
        rotate();
        gateway.treat(request -> Treatment.PASS);

        assertThat(jobs.await("State", "COMMITTED").get("CommittedVersion")).isEqualTo("2");
        assertThat(Datasets.version(dataset)).isEqualTo(3);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aWorkerThatDiesJustAfterItsWriteHasCommitted() throws Exception {
        try (Hold hold = cluster.hold("worker.commit.written")) {
            CompletableFuture<Answer> answer = cluster.submit(create());
            ProcessHandle worker = hold.awaitReached();
            outside.append(2000, 2010);
            Signals.kill(worker);
            assertThat(answer.get().code()).isIn(Answer.OK, 5104);
        }

        assertThat(jobs.await("State", "COMMITTED").get("CommittedVersion")).isEqualTo("2");
        assertThat(Datasets.version(dataset)).isEqualTo(3);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aManifestThatNeverArrivedIsSealedOutAndItsFilesAreDeleted() throws Exception {
        AtomicInteger failures = new AtomicInteger(6);
        gateway.treat(request ->
                request.publishesManifest() && failures.getAndDecrement() > 0 ? Treatment.FAIL : Treatment.PASS);

        assertThat(sql.attempt(create()).code()).isIn(5104, 5108);

        assertThat(jobs.await("DiscardState", "DONE").get("ResultCode")).isEqualTo("SEALED");
        assertThat(dataset.sizes("_indices")).isEmpty();
        assertThat(sql.rows("SHOW INDEX FROM " + table())).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"IGNORE_CONDITION", "NOT_IMPLEMENTED"})
    void aStoreWithoutConditionalWritesIsReadButNeverChanged(Treatment flaw) throws Exception {
        outside.createIndex("old", "y");
        gateway.treat(request -> request.isConditional() ? flaw : Treatment.PASS);

        assertRefused(sql.attempt(create()), 5108, "conditional writes");
        assertRefused(sql.attempt("DROP INDEX old ON " + table()), 5108, "conditional writes");

        assertThat(gateway.seen()).noneMatch(Request::publishesManifest);
        assertThat(Datasets.version(dataset)).isEqualTo(2);
        assertThat(sql.column("id", "SELECT id FROM " + table() + " WHERE x = 7"))
                .containsExactly("7");
    }

    @Test
    void aWarmIndexIsSearchedWithTheNewKey() throws Exception {
        sql.run("CREATE INDEX i ON " + table()
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='8')");
        assertThat(sql.rows(SEARCH.formatted(table(), 1))).hasSize(10);

        store.revoke(key);
        assertRefused(sql.attempt(SEARCH.formatted(table(), 8)), 1105, "InvalidAccessKeyId");
        assertRefused(sql.attempt("DROP INDEX i ON " + table()), 5108, "InvalidAccessKeyId");
        rotate();

        assertThat(sql.column("id", SEARCH.formatted(table(), 8)))
                .hasSize(10)
                .isEqualTo(sql.column(
                        "id", SEARCH.formatted(table(), 8).replace("'nprobes'", "'use_index'='false', 'nprobes'")));
    }

    @Test
    void aJobCommitsWithTheKeyThatCameDuringItsBuild() throws Exception {
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("be.stage.reply")) {
            answer = cluster.submit(create());
            hold.awaitReached();
            rotate();
        }
        assertThat(answer.get().code()).as(answer.get().message()).isEqualTo(Answer.OK);
    }

    @Test
    void refusalsThatReachLanceQuoteNoKey() throws Exception {
        String token = "token-" + "0123456789".repeat(200);
        keepSecret(token.substring(0, 20));
        sql.run("ALTER CATALOG " + name + " SET PROPERTIES ('s3.session_token'='" + token + "')");
        gateway.treat(request -> request.head().contains("/data/") ? Treatment.DENY : Treatment.PASS);

        assertRefused(sql.attempt("SELECT x FROM " + table()), 1105, "AccessDenied");
        assertRefused(sql.attempt(create()), 5108, "AccessDenied");
        assertThat(gateway.seen())
                .isNotEmpty()
                .allMatch(request -> request.token().equals(token));
    }

    @Test
    void cleanUpEndsWhenTheCatalogAndItsKeysAreGone() throws Exception {
        try (Hold hold = cluster.hold("be.stage.reply")) {
            CompletableFuture<Answer> answer = cluster.submit(create());
            hold.awaitReached();
            store.revoke(key);
            hold.release();
            assertRefused(answer.get(), 5108, "InvalidAccessKeyId");
        }
        String job =
                "SHOW LANCE INDEX JOB " + jobs.await("DiscardState", "REQUIRED").get("JobId");
        sql.run("DROP CATALOG " + name);

        Waiting.forThe("end of the clean-up")
                .until(() -> sql.row(job).get("DiscardState").equals("ABANDONED"));
        assertThat(dataset.sizes("_indices")).isNotEmpty();
    }

    @Test
    void theHostsCredentialsAreUsedOnlyWhenTheCatalogAsks() throws Exception {
        // Without the build's made-up keys in the environment, the chain would go on to real ones.
        assumeTrue("AMBIENTACCESSKEY".equals(System.getenv("AWS_ACCESS_KEY_ID")));
        S3Server.Key ambient = store.accept(
                new S3Server.Key(System.getenv("AWS_ACCESS_KEY_ID"), System.getenv("AWS_SECRET_ACCESS_KEY")));
        List.of(ambient.access(), ambient.secret(), System.getenv("AWS_SESSION_TOKEN"))
                .forEach(this::keepSecret);
        String withoutKeys = "ALTER CATALOG " + name + " SET PROPERTIES ('s3.access_key'='', 's3.secret_key'=''%s)";

        assertRefused(sql.attempt(withoutKeys.formatted("")), 1105, "s3.credentials_provider_type");
        sql.run(withoutKeys.formatted(", 's3.credentials_provider_type'='default'"));
        sql.run(create());

        assertThat(gateway.seen())
                .isNotEmpty()
                .allMatch(request -> request.accessKey().equals(ambient.access()));
        gateway.treat(request -> request.head().contains("/data/") ? Treatment.DENY : Treatment.PASS);
        assertRefused(sql.attempt("SELECT y FROM " + table()), 1105, "AccessDenied");
    }

    @Test
    void largeFilesAreWrittenAndCopiedInParts() throws Exception {
        byte[] content = new byte[17 << 20];
        new Random(1).nextBytes(content);
        Storage target = store.directory(name + "/large");
        Storage workspace = target.workspace("work");

        workspace.upload(Files.write(root.resolve("large"), content), "d/f");
        target.copyFrom(workspace, "d");

        assertThat(Arrays.mismatch(target.read("d/f", content.length).orElseThrow(), content))
                .isEqualTo(-1);
        assertThatThrownBy(() -> target.read("d/f", content.length - 1)).hasMessageContaining("larger than the limit");
        target.delete("");
        assertThat(target.sizes("")).isEmpty();
    }

    @Test
    void anEmptyPageIsNotTheEndOfAListing() throws Exception {
        gateway.treat(request -> request.listedPrefix().isPresent() ? Treatment.EMPTY_PAGE : Treatment.PASS);
        sql.run("REFRESH CATALOG " + name);

        assertThat(sql.rows("SHOW TABLES FROM `default`").toString()).contains(name);
        assertThat(sql.row("SELECT count(*) n FROM " + table()).number("n")).isEqualTo(2000);
    }

    @Test
    void onlyDirectoriesAreListedAsDirectoryBucketsRequire() throws Exception {
        sql.run("CREATE INDEX n ON " + table() + " (t) USING NGRAM");
        sql.run("OPTIMIZE TABLE " + table());
        sql.run("VACUUM " + table() + " RETAIN 0 HOURS FORCE");

        assertThat(gateway.seen().stream().flatMap(request -> request.listedPrefix().stream()))
                .isNotEmpty()
                .allMatch(prefix -> prefix.endsWith("/"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aVacuumDeletesInBatchesWhereTheStoreCan(boolean batches) throws Exception {
        Storage old = store.directory(name + "/old.lance");
        Table.numbers().create(old, 10);
        addVersions(old, 40, version -> Instant.now());
        gateway.treat(
                request -> !batches && request.head().startsWith("POST ") ? Treatment.NOT_IMPLEMENTED : Treatment.PASS);

        Row report = sql.row("VACUUM " + name + ".default.old RETAIN 0 HOURS FORCE");

        assertThat(report.number("old_versions")).isEqualTo(39);
        assertThat(report.number("failed_deletes")).isZero();
        assertThat(old.list("_versions"))
                .noneMatch(file -> file.endsWith("-removed"))
                .hasSizeLessThan(4);
        assertThat(gateway.seen().stream()
                                .filter(request -> request.head().startsWith("DELETE "))
                                .count()
                        < 39)
                .isEqualTo(batches);
    }

    private String table() {
        return name + ".default." + name;
    }

    private String create() {
        return CREATE.formatted(table());
    }

    private void rotate() throws SQLException {
        store.revoke(key);
        key = issue();
        sql.run("ALTER CATALOG " + name + " SET PROPERTIES (" + key.properties() + ")");
    }
}
