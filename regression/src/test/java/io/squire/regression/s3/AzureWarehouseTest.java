package io.squire.regression.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.storage.Storage;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("clients")
class AzureWarehouseTest extends S3ClusterTest {
    private static Azurite azure;

    @BeforeAll
    static void start() throws IOException {
        azure = new Azurite();
    }

    @AfterAll
    static void stop() {
        azure.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTableIsIndexedSearchedAndKeptWithAKeyOrASignature(boolean signed) throws Exception {
        Storage dataset = createTable();
        if (signed) {
            sign("racwdl");
        }

        sql.run("CREATE INDEX n ON " + name + " (t) USING NGRAM");
        sql.run("CREATE INDEX i ON " + name + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        sql.run("OPTIMIZE TABLE " + name);
        sql.run("VACUUM " + name + " RETAIN 0 HOURS FORCE");

        assertThat(sql.column(
                        "id",
                        "SELECT id FROM " + name + " ORDER BY v <-> '" + Arrays.toString(Column.vectorAt(7, 8))
                                + "' LIMIT 1"))
                .containsExactly("7");
        assertThat(sql.rows("SHOW WARNINGS")).isEmpty();
        assertThat(dataset.list("data")).hasSize(1);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aSignatureWithoutTheRightToWriteOnlyReadsAndIsNeverQuoted() throws Exception {
        createTable();
        sign("rl");

        assertThat(sql.rows("SELECT id FROM " + name)).hasSize(600);
        assertRefused(sql.attempt("CREATE INDEX i ON " + name + " (x) USING BTREE"), 5108, "HTTP 403");
        assertRefused(
                sql.attempt("ALTER CATALOG " + name + " SET PROPERTIES ('azure.sas_token'='')"),
                1105,
                "azure.account_key");
    }

    @Test
    void theDirectoriesOfAHierarchicalAccountAreNoFiles() throws Exception {
        Storage dataset = createTable();
        dataset.write("notes/old/a.txt", new byte[1]);
        azure.addDirectory(dataset.objectKey("notes"));
        azure.addDirectory(dataset.objectKey("notes/old"));

        assertThat(dataset.files("notes")).containsOnlyKeys("old/a.txt");
        assertThat(dataset.exists("notes/old")).isFalse();
        dataset.delete("notes");
        assertThat(dataset.list("")).contains("data").doesNotContain("notes");
    }

    private Storage createTable() throws Exception {
        keepSecret(azure.key);
        Storage warehouse = azure.directory(name);
        Storage dataset = warehouse.child(name + ".lance");
        Table.numbers()
                .with(Column.vector("v", 8))
                .with(Column.text("t", row -> "word " + row))
                .inFragmentsOf(100)
                .create(dataset, 600);
        sql.run("CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='%s', %s)"
                .formatted(name, warehouse.uri(), azure.properties()));
        sql.run("USE " + name + ".`default`");
        return dataset;
    }

    private void sign(String rights) throws SQLException {
        String token = azure.signature(rights);
        keepSecret(
                token.replaceFirst(".*sig=", "").replaceAll("%..", " ").strip().replaceAll("(?s).*?(\\w{8,}).*", "$1"));
        sql.run("ALTER CATALOG " + name + " SET PROPERTIES ('azure.account_key'='', 'azure.sas_token'='" + token
                + "')");
    }
}
