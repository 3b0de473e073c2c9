package io.squire.regression.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.storage.Storage;
import io.squire.regression.s3.S3Gateway.Treatment;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes to a store that loses, refuses and mishandles requests. */
class S3WritesTest extends S3ClusterTest {
    private S3Gateway gateway;
    private Storage dataset;

    @BeforeEach
    void createTable() throws Exception {
        gateway = new S3Gateway(store);
        dataset = store.directory(name + "/t.lance");
        sql.run(catalog(gateway, issue()));
        sql.run("SWITCH " + name);
        sql.run("CREATE TABLE t (id INT PRIMARY KEY) AS SELECT 1");
    }

    @AfterEach
    void closeGateway() throws IOException {
        gateway.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"STORE_THEN_FAIL", "STORE_THEN_HANG_UP", "SEND_TWICE", "FAIL"})
    void aWriteWhoseRequestIsMishandledOnceLandsOnce(Treatment fault) throws Exception {
        AtomicBoolean struck = new AtomicBoolean();
        gateway.treat(request -> request.publishesManifest() && !struck.getAndSet(true) ? fault : Treatment.PASS);

        sql.run("UPDATE t SET id = id + 1");

        assertThat(struck).isTrue();
        assertThat(sql.column("id", "SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void aWriteIsUnknownIfStorageFailsDuringItsCommitAndRefusedIfItFailsBefore() throws Exception {
        gateway.treat(request -> request.head().startsWith("PUT") ? Treatment.DENY : Treatment.PASS);
        assertRefused(sql.attempt("INSERT INTO t VALUES (2)"), 5111, "AccessDenied");

        AtomicBoolean written = new AtomicBoolean();
        gateway.treat(request -> written.get()
                ? Treatment.DENY
                : request.publishesManifest() && !written.getAndSet(true) ? Treatment.STORE_THEN_FAIL : Treatment.PASS);
        assertRefused(sql.attempt("INSERT INTO t VALUES (3)"), 5104, "may or may not");

        gateway.treat(request -> Treatment.PASS);
        assertThat(sql.column("id", "SELECT id FROM t")).containsExactly("1", "3");
    }

    @Test
    void aStoreThatIgnoresConditionsGetsNoTable() throws Exception {
        gateway.treat(request -> request.isConditional() ? Treatment.IGNORE_CONDITION : Treatment.PASS);

        assertRefused(sql.attempt("CREATE TABLE other AS SELECT 1 AS id"), 1105, "conditional writes");

        assertThat(dataset.sibling(dataset.uri().replace("/t.lance", "/other.lance"))
                        .files(""))
                .isEmpty();
    }

    @Test
    void aBranchIsWrittenAndADropTakesEverything() throws Exception {
        sql.run("ALTER TABLE t CREATE BRANCH side");
        sql.run("REPLACE INTO t@branch(side) VALUES (1), (2)");
        assertThat(sql.column("id", "SELECT id FROM t@branch(side)")).containsExactlyInAnyOrder("1", "2");
        assertThat(sql.column("id", "SELECT id FROM t")).containsExactly("1");
        assertRefused(sql.attempt("RENAME TABLE t TO u"), 1105, "cannot rename");

        sql.run("DROP TABLE t");

        assertThat(dataset.files("")).isEmpty();
        assertRefused(sql.attempt("SELECT * FROM t"), 1051, "Unknown table");
        sql.run("CREATE TABLE t (other INT)");
    }
}
