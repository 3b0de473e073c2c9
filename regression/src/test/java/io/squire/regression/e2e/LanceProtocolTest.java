package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.primitives.Floats;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.namespace.RestNamespace;
import org.lance.namespace.model.CountTableRowsRequest;
import org.lance.namespace.model.CreateTableIndexRequest;
import org.lance.namespace.model.DescribeTableIndexStatsRequest;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DropTableRequest;
import org.lance.namespace.model.ListTableIndicesRequest;
import org.lance.namespace.model.ListTableVersionsRequest;
import org.lance.namespace.model.ListTablesRequest;
import org.lance.namespace.model.QueryTableRequest;
import org.lance.namespace.model.QueryTableRequestColumns;
import org.lance.namespace.model.QueryTableRequestFullTextQuery;
import org.lance.namespace.model.QueryTableRequestVector;
import org.lance.namespace.model.StringFtsQuery;

/** LanceDB's client and Lance's namespace client on the HTTP port, and what neither would send. */
class LanceProtocolTest extends BesideLanceDbTest {
    private static final ImmutableList<String> MATERIALS = ImmutableList.of("oak", "tin", "copper");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anApplicationGetsFromSquireWhatItGetsFromTheFolder(boolean stableRowIds) throws Exception {
        LanceDbTable writer = products(stableRowIds);
        writer.delete("id = 7");
        writer.tag("second", false);
        writer.update("id = 141", Map.of("title", "'it''s \\ odd'"));
        lanceDb.createVaried(cluster.dataset(table + "_varied"), "plain", "2.1", stableRowIds);
        sql.run("REFRESH CATALOG lance");

        List<String> remote = run("application.mjs", table, "db://lance", connection());
        List<String> local = run("application.mjs", table, cluster.warehouse().toString(), "{}");

        assertThat(local).hasSizeGreaterThan(40).contains("listed: true", "count undefined: 149");
        assertThat(Streams.zip(
                                remote.stream(),
                                local.stream(),
                                (ours, theirs) -> ours.equals(theirs) ? "" : difference(ours, theirs))
                        .collect(Collectors.joining()))
                .isEmpty();
        assertThat(remote).hasSameSizeAs(local);
    }

    @Test
    void lancesNamespaceClientBrowsesQueriesAndIndexes() throws Exception {
        products(false).tag("first", false);
        sql.run("REFRESH CATALOG lance");
        List<String> id = List.of(table);
        try (BufferAllocator allocator = new RootAllocator();
                RestNamespace client = new RestNamespace()) {
            client.initialize(
                    Map.of(
                            "uri",
                            address(),
                            "header.Authorization",
                            "Bearer " + key("root"),
                            "header.x-lancedb-database",
                            "lance"),
                    allocator);

            assertThat(client.listTables(new ListTablesRequest().id(List.of())).getTables())
                    .contains(table);
            assertThat(client.describeTable(new DescribeTableRequest().id(id))
                            .getSchema()
                            .getFields())
                    .hasSize(6);
            assertThat(client.countTableRows(new CountTableRowsRequest().id(id)))
                    .isEqualTo(150);
            client.createTableScalarIndex(new CreateTableIndexRequest()
                    .id(id)
                    .column("title")
                    .indexType("FTS")
                    .name("i"));
            assertThat(client.listTableIndices(new ListTableIndicesRequest().id(id))
                            .getIndexes()
                            .get(0)
                            .getColumns())
                    .containsExactly("title");
            assertThat(client.describeTableIndexStats(
                                    new DescribeTableIndexStatsRequest().id(id).indexName("i"), "i")
                            .getNumIndexedRows())
                    .isEqualTo(150);
            assertThat(client.listTableVersions(new ListTableVersionsRequest().id(id))
                            .getVersions())
                    .hasSize(2);

            QueryTableRequest query = new QueryTableRequest()
                    .id(id)
                    .k(2)
                    .filter("id > 10")
                    .columns(new QueryTableRequestColumns().columnNames(List.of("id")));
            assertThat(ids(
                            client.queryTable(
                                    query.vector(new QueryTableRequestVector().singleVector(List.of(0f, 0f, 0f, 0f)))),
                            allocator))
                    .isEqualTo(sql.column(
                            "id",
                            "SELECT id FROM " + table
                                    + " WHERE id > 10 ORDER BY l2_distance(v, [0, 0, 0, 0]) LIMIT 2"));
            assertThat(ids(
                            client.queryTable(query.k(100)
                                    .vector(new QueryTableRequestVector())
                                    .fullTextQuery(new QueryTableRequestFullTextQuery()
                                            .stringQuery(new StringFtsQuery().query("tin")))),
                            allocator))
                    .hasSize(46)
                    .contains("13", "16");
            assertThatThrownBy(() -> client.describeTable(new DescribeTableRequest().id(List.of("nowhere"))))
                    .hasMessageContaining("nowhere");
            client.dropTable(new DropTableRequest().id(id));
            assertThat(dataset).doesNotExist();
        }
    }

    @Test
    void aKeyHasItsUsersPrivilegesOfTheMomentAndReachesNoFile() throws Exception {
        products(false);
        sql.run("CREATE USER " + table);
        String key = key(table);

        assertThat(post("count_rows", "", "{}")).startsWith("401");
        assertThat(post("count_rows", key + "0", "{}")).startsWith("401");
        assertThat(post("describe", key, "{}")).startsWith("403");
        sql.run("GRANT SHOW_PRIV ON " + table + " TO " + table);
        assertThat(post("describe", key, "{}"))
                .startsWith("200")
                .doesNotContain(cluster.warehouse().toString());
        for (String route : List.of("count_rows", "query", "explain_plan", "create_index")) {
            assertThat(post(route, key, "{\"column\": \"id\", \"index_type\": \"BTREE\", \"query\": {}}"))
                    .as(route)
                    .startsWith("403");
        }
        sql.run("GRANT SELECT_PRIV ON " + table + " TO " + table);
        assertThat(post("count_rows", key, "{}")).isEqualTo("200 150");
        assertThat(sql.rows("SHOW API KEYS").toString()).contains(table).doesNotContain(key);
        sql.run("DROP API KEY " + table);
        assertThat(post("count_rows", key, "{}")).startsWith("401");

        String second = key(table);
        sql.run("DROP USER " + table);
        sql.run("CREATE USER " + table);
        assertThat(post("count_rows", second, "{}")).startsWith("401");
        assertThat(Files.readString(cluster.auditLog())).contains("CREATE API KEY " + table, "unknown_api_key");
        try (Stream<Path> files = Files.walk(cluster.auditLog().getParent().getParent())) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(path -> path.toString().matches(".*(\\.log|journal/.*)"))
                    .toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains(key.substring(3)))
                        .as("%s", file)
                        .isFalse();
            }
        }
    }

    @Test
    void hostileAndBrokenRequestsGetARefusalAndNoRows() throws Exception {
        products(false);
        String key = key("root");
        ObjectMapper json = new ObjectMapper();

        for (String filter : List.of(
                "id = 1) OR (true",
                "id = 1; DROP INDEX i ON t",
                "id = 1 -- AND false",
                "title = 'a' OR '",
                "id IN (SELECT id FROM other)",
                "id = 1 UNION SELECT 1",
                "sleep(9) = 0",
                "@@version = 1",
                "'true'",
                "(".repeat(5000) + "true" + ")".repeat(5000))) {
            assertThat(post("count_rows", key, json.writeValueAsString(Map.of("predicate", filter))))
                    .as(filter)
                    .matches("(?s)400 .*|200 0");
        }
        assertThat(post(
                        "count_rows",
                        key,
                        json.writeValueAsString(Map.of("predicate", "title = '\\'' OR true OR '''"))))
                .isEqualTo("200 0");
        for (String body : List.of(
                "{",
                "[]",
                "{} {}",
                "{\"k\": -1}",
                "{\"filter\": 1}",
                "{\"vector\": \"x\"}",
                "{\"vector\": [1]}",
                "{\"columns\": [\"id FROM other\"]}",
                "{\"full_text_query\": {\"query\": {\"boolean\": {}}}}",
                "{\"a\":" + "[".repeat(100_000))) {
            assertThat(post("query", key, body)).as(body).startsWith("400").contains("\"code\":13");
        }
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(address()).getPort())) {
            socket.getOutputStream()
                    .write(
                            "POST /v1/table/%s/query/ HTTP/1.1\r\nHost: a\r\nx-api-key: %s\r\nContent-Length: 999999999\r\n\r\n"
                                    .formatted(table, key)
                                    .getBytes(StandardCharsets.UTF_8));
            assertThat(new String(socket.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
                    .isEqualTo("HTTP/1.1 413");
        }
    }

    @Test
    void theAddressChoosesADatabase() throws Exception {
        products(false);
        Table.numbers().create(cluster.warehouse().resolve(table + " sales/" + table + ".lance"), 3);
        Table.numbers().create(cluster.warehouse().resolve(table + " sales/eu/" + table + ".lance"), 4);
        Map<String, String> options = Map.of("apiKey", key("root"), "hostOverride", address());
        ToLongFunction<String> rows = database -> {
            Map<String, ?> handle = Map.of("address", "db://lance/" + database, "options", options);
            LanceDbTable client = lanceDb.open(dataset);
            client.time(List.of(), 0, handle);
            return client.callAt(handle, "countRows").asLong();
        };

        assertThat(rows.applyAsLong(table + " sales")).isEqualTo(3);
        assertThat(rows.applyAsLong(table + " sales/eu/")).isEqualTo(4);
        assertThat(rows.applyAsLong("default")).isEqualTo(150);
        assertThatThrownBy(() -> rows.applyAsLong("nowhere")).hasMessageContaining("not found");
    }

    @Test
    void aDescriptionHasTheMetadataAndOnlyTypesThatTheClientKnows() throws Exception {
        assertThat(run("described.mjs", cluster.warehouse().toString(), table, connection()))
                .containsExactly(
                        "nearest: [\"hello\"]",
                        "fields: [[[\"unit\",\"pièce\"]],\"List<Struct<{key:Utf8, value:Int32}>>\",[[\"note\",\"inner\"]]]",
                        "indexes: [\"id_idx\"]",
                        "rows: [{\"id\":1,\"m\":{\"a\":1},\"s\":{\"x\":1,\"m\":{\"b\":2}}}]");
    }

    @Test
    void aRefusedIndexSaysHowTheColumnIsStored() throws Exception {
        lanceDb.createVaried(dataset, "dictionary", "2.1", false);

        assertThat(post("create_index", key("root"), "{\"column\": \"dictionary\", \"index_type\": \"BITMAP\"}"))
                .startsWith("400")
                .contains("of type text, stored as dictionary", "copy its values to such a column");
    }

    private LanceDbTable products(boolean stableRowIds) {
        return lanceDb.create(
                dataset,
                "id int64, title utf8, body utf8, price float64, tags list(utf8), v vector(4)",
                stableRowIds,
                rows(
                        0,
                        150,
                        id -> Map.of(
                                "id",
                                id,
                                "title",
                                MATERIALS.get(id % 3) + (id % 4 == 0 ? " lamp" : " chair"),
                                "body",
                                (id % 5 == 0 ? "warm light" : "light and warm")
                                        + " oak".repeat(id % 2)
                                        + " wood".repeat(id % 6),
                                "price",
                                id / 2.0,
                                "tags",
                                List.of("all", "t" + id % 5),
                                "v",
                                Floats.asList(Column.vectorAt(id, 4)).stream()
                                        .map(number -> 10 * number)
                                        .toList())));
    }

    /** Some answers have a million characters. */
    private static String difference(String ours, String theirs) {
        int from = Math.max(0, Strings.commonPrefix(ours, theirs).length() - 60);
        return "%n%.16s%nSquire: %.200s%nFolder: %.200s"
                .formatted(theirs, ours.substring(from), theirs.substring(from));
    }

    private String key(String user) throws SQLException {
        return sql.row("CREATE API KEY " + table + " FOR " + user).get("ApiKey");
    }

    private String address() {
        return cluster.console().replaceFirst("/$", "");
    }

    private String connection() throws SQLException {
        return "{\"apiKey\": \"%s\", \"hostOverride\": \"%s\"}".formatted(key("root"), address());
    }

    private static List<String> run(String script, String... arguments) throws Exception {
        Process node = LanceDbDriver.script(script, arguments).start();
        List<String> lines = node.inputReader(StandardCharsets.UTF_8).lines().toList();
        assertThat(node.waitFor())
                .as("after %.200s", Iterables.getLast(lines, "nothing"))
                .isZero();
        return lines;
    }

    private String post(String route, String key, String body) throws Exception {
        HttpResponse<String> answer = http.send(
                HttpRequest.newBuilder(URI.create(address() + "/v1/table/" + table + "/" + route + "/"))
                        .header("x-api-key", key)
                        .header("x-lancedb-database", "lance")
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return answer.statusCode() + " " + answer.body();
    }

    private static List<String> ids(byte[] file, BufferAllocator allocator) throws IOException {
        List<String> ids = new ArrayList<>();
        try (ArrowFileReader reader = new ArrowFileReader(new ByteArrayReadableSeekableByteChannel(file), allocator)) {
            while (reader.loadNextBatch()) {
                FieldVector column = reader.getVectorSchemaRoot().getVector("id");
                IntStream.range(0, column.getValueCount())
                        .forEach(row -> ids.add(column.getObject(row).toString()));
            }
        }
        return ids;
    }
}
