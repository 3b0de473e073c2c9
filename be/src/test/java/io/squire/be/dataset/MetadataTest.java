package io.squire.be.dataset;

import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Hold;
import io.squire.be.testing.Tables;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TListRequest;
import io.squire.thrift.TListResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableEntry;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.WriteParams;
import org.lance.WriteParams.WriteMode;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;

class MetadataTest extends BackendTestBase {
    @Test
    void listingFindsPlainAndRecordedNamespacesAndWritesNothing() throws IOException {
        for (String path : List.of("t", "a/b/u", ".hidden/v", "1/2/3/4/deepest", "1/2/3/4/5/too_deep")) {
            Tables.items(warehouse.resolve(path + ".lance"), 1);
        }
        Files.createDirectories(warehouse.resolve("empty/broken.lance"));
        Files.createSymbolicLink(warehouse.resolve("link.lance"), table);
        assertThat(list(warehouse, null)).containsExactly("[]: link t", "[1, 2, 3, 4]: deepest", "[a, b]: u");
        assertThat(warehouse.resolve("__manifest")).doesNotExist();

        try (DirectoryNamespace lance = new DirectoryNamespace()) {
            lance.initialize(Map.of("root", warehouse.toString()), Tables.ALLOCATOR);
            lance.createNamespace(new CreateNamespaceRequest().id(List.of("n")));
            lance.createNamespace(new CreateNamespaceRequest().id(List.of("n", "bare")));
            String location = lance.declareTable(new DeclareTableRequest().id(List.of("n", "w")))
                    .getLocation();
            Tables.items(location.startsWith("file:") ? Path.of(URI.create(location)) : Path.of(location), 3);
        }
        Map<String, Long> before = Tables.files(warehouse.resolve("__manifest"));
        assertThat(list(warehouse, null))
                .contains("[n]: w", "[n, bare]: ", "[a, b]: u")
                .hasSize(5);
        assertThat(list(warehouse, List.of("a", "b"))).containsExactly("[a, b]: u");
        assertThat(list(warehouse, List.of("n"))).containsExactly("[n]: w");
        assertThat(list(warehouse.resolve("a"), List.of(".."))).isEmpty();
        assertThat(Tables.files(warehouse.resolve("__manifest"))).isEqualTo(before);
        assertThat(listing(new TLocation(warehouse.toUri().toString()), List.of())
                        .getNamespaces()
                        .get(0)
                        .getTables())
                .extracting(TTableEntry::getUri)
                .containsExactly(table.toString(), table.toString());
    }

    @Test
    void aWrongWarehouseOrDatasetIsExplained() throws IOException {
        Tables.items(table, 1);
        assertStatus(
                listing(at(warehouse.resolve("nope")), null).getStatus(),
                TStatusCode.NOT_FOUND,
                "nope",
                "not a directory");
        assertStatus(listing(at(table), null).getStatus(), TStatusCode.INVALID_ARGUMENT, "is a dataset");
        assertStatus(
                be.call(client -> client.lance_describe(new TDescribeRequest(at(warehouse))))
                        .getStatus(),
                TStatusCode.NOT_FOUND,
                "no Lance dataset");

        Files.writeString(
                table.resolve(new Versions(new LocalStorage(table))
                        .locate(1)
                        .orElseThrow()
                        .path()),
                "torn");
        assertStatus(describe(new TVersionSelector()).getStatus(), TStatusCode.IO_ERROR, "damaged");
    }

    @Test
    void describeCountsLiveRowsByFragment() {
        Tables.items(table, 700);
        Tables.change(table, dataset -> dataset.delete("id < 10"));

        TDescribeResult result = be.describe(table);
        assertThat(result.getFragments()).containsExactly(new TFragmentEntry(0, 490), new TFragmentEntry(1, 200));
        assertThat(result.getRow_count()).isEqualTo(690);
        assertThat(SchemaContract.of(result.getFields().get(3)).toJson())
                .isEqualTo(
                        "{\"scv\":1,\"flds\":[{\"fid\":3,\"nn\":\"v\",\"nt\":\"fixed_size_list\",\"nul\":true,\"fsd\":16,\"vet\":\"float32\",\"ven\":true}]}");
    }

    @Test
    void versionsTimesTagsAndBranchesSelectTheirRows() {
        Tables.items(table, 1);
        long firstMillis =
                TimeUnit.NANOSECONDS.toMillis(be.describe(table).getStamp().getTimestamp_nanos());
        Hold.until(() -> System.currentTimeMillis() > firstMillis);
        Tables.append(table, 1, 1);
        Tables.change(table, dataset -> {
            dataset.tags().create("first", 1);
            try (Dataset branch = dataset.createBranch("team/dev", Ref.ofMain(2))) {
                branch.delete("id = 0");
                dataset.tags().create("pruned", Ref.ofBranch("team/dev", branch.version()));
            }
        });
        Tables.append(table, 2, 1);

        assertThat(ids(new TVersionSelector())).containsExactly("0", "1", "2");
        assertThat(ids(new TVersionSelector().setVersion(2))).containsExactly("0", "1");
        assertThat(ids(new TVersionSelector().setTimestamp_ms(firstMillis))).containsExactly("0");
        assertThat(ids(new TVersionSelector().setTag("first"))).containsExactly("0");
        assertThat(ids(new TVersionSelector().setTag("pruned"))).containsExactly("1");
        assertThat(ids(new TVersionSelector().setBranch("team/dev"))).containsExactly("1");
        assertThat(ids(new TVersionSelector().setBranch("team/dev").setVersion(2)))
                .containsExactly("0", "1");
        assertStatus(describe(new TVersionSelector().setVersion(9)).getStatus(), TStatusCode.NOT_FOUND, "latest is 3");
        assertStatus(
                describe(new TVersionSelector().setTimestamp_ms(firstMillis - 1))
                        .getStatus(),
                TStatusCode.NOT_FOUND,
                "oldest");
        assertStatus(describe(new TVersionSelector().setTag("frist")).getStatus(), TStatusCode.NOT_FOUND, "first");
        assertStatus(
                describe(new TVersionSelector().setBranch("../..")).getStatus(), TStatusCode.NOT_FOUND, "no branch");
    }

    @Test
    void aDatasetFromAnEarlyLanceIsUpgradedAndIndexed() throws IOException {
        WriteParams old = new WriteParams.Builder()
                .withEnableV2ManifestPaths(false)
                .withDataStorageVersion("legacy")
                .build();
        createEmpty(old);
        Tables.writer(
                        table,
                        List.of(Tables.field("id", Tables.INT)),
                        20,
                        (root, row) -> ((IntVector) root.getVector(0)).setSafe(row, row))
                .mode(WriteMode.APPEND)
                .execute()
                .close();
        Tables.patchManifest(table, "7.0.0", "0.7.5");
        assertThat(be.mutate(be.create(table, "i", "id", "BTREE")).getCommitted_version())
                .isEqualTo(4);

        assertThat(table.resolve("_versions/4.manifest")).exists();
        assertThat(be.count(table, "id < 5")).isEqualTo(5);
    }

    @SuppressWarnings("deprecation") // The newer call cannot choose the old manifest names.
    private void createEmpty(WriteParams parameters) {
        Dataset.create(
                        Tables.ALLOCATOR,
                        table.toString(),
                        new Schema(List.of(Tables.field("id", Tables.INT))),
                        parameters)
                .close();
    }

    private List<String> ids(TVersionSelector selector) {
        return be.rows(be.select(table, "id").setVersion(selector));
    }

    private TDescribeResult describe(TVersionSelector selector) {
        return be.call(client -> client.lance_describe(new TDescribeRequest(at(table)).setVersion(selector)));
    }

    private TListResult listing(TLocation root, List<String> levels) {
        return be.call(client -> client.lance_list(new TListRequest(root).setLevels(levels)));
    }

    private List<String> list(Path root, List<String> levels) {
        TListResult result = listing(at(root), levels);
        assertStatus(result.getStatus(), TStatusCode.OK);
        return result.getNamespaces().stream()
                .map(namespace -> namespace.getLevels() + ": "
                        + namespace.getTables().stream()
                                .map(TTableEntry::getName)
                                .collect(Collectors.joining(" ")))
                .toList();
    }
}
