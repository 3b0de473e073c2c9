package io.squire.regression.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import io.squire.be.storage.Storage;
import io.squire.be.storage.Storages;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import io.squire.thrift.TLocation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.RestAdapter;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeregisterTableRequest;

/** Lance's own REST server for the protocol, and a scripted one for credentials, pages and faults. */
class RestCatalogTest extends S3ClusterTest {
    private static final String TOKEN = "rest-token-0123456789";

    private final Queue<String> authorisations = new ConcurrentLinkedQueue<>();
    private HttpServer scripted;

    private record Reply(int status, String body) {}

    @AfterEach
    void stopService() {
        if (scripted != null) {
            scripted.stop(0);
        }
    }

    @Test
    void aServicesTablesAreBrowsedAndSearchedButTheirIndexesAreNotChanged(@TempDir Path folder) throws Exception {
        Map<String, String> backing = Map.of("root", folder.toString());
        try (BufferAllocator allocator = new RootAllocator();
                DirectoryNamespace namespace = new DirectoryNamespace()) {
            namespace.initialize(backing, allocator);
            namespace.createNamespace(new CreateNamespaceRequest().id(List.of("shop")));
            namespace.createNamespace(new CreateNamespaceRequest().id(List.of("shop", "e u")));
            declare(namespace, List.of("top"), 3);
            declare(namespace, List.of("shop", "e u", "items"), 50);
            try (RestAdapter service = new RestAdapter("dir", backing, "127.0.0.1", 0)) {
                service.start();
                create(service.getPort(), ", 'test_connection'='true'");

                assertThat(sql.column("Database", "SHOW DATABASES")).contains("default", "shop", "shop.e u");
                assertThat(sql.column("Tables_in_default", "SHOW TABLES")).containsExactly("top");
                sql.run("USE `shop.e u`");
                assertThat(sql.column("Field", "DESC items")).containsExactly("id", "v");
                assertThat(sql.column(
                                "id",
                                "SELECT id FROM vector_search('table'='%s.`shop.e u`.items', 'column'='v', 'top_k'='1', 'query_vector'='%s')"
                                        .formatted(name, Arrays.toString(Column.vectorAt(17, 4)))))
                        .containsExactly("17");
                sql.run("REFRESH TABLE items");
                sql.run("REFRESH CATALOG " + name);
                assertRefused(sql.attempt("SELECT * FROM itemz"), 1051, "did you mean 'items'");
                assertRefused(sql.attempt("SELECT * FROM shop.`e u$items`"), 1051, "Unknown table");
                assertRefused(sql.attempt("SELECT * FROM nowhere.items"), 1049, "nowhere");
                assertRefused(sql.attempt("CREATE INDEX i ON items (id) USING BTREE"), 5101, "REST");
                assertRefused(sql.attempt("DROP INDEX IF EXISTS i ON missing"), 5101, "REST");
                assertRefused(sql.attempt("SHOW INDEX FROM items"), 1105, "REST");

                sql.run("ALTER CATALOG " + name + " SET PROPERTIES ('lance.namespace.parent'='shop')");
                assertThat(sql.column("Database", "SHOW DATABASES"))
                        .contains("e u")
                        .doesNotContain("shop");
                assertThat(sql.rows("SELECT id FROM `e u`.items")).hasSize(50);
                namespace.deregisterTable(new DeregisterTableRequest().id(List.of("shop", "e u", "items")));
                assertRefused(sql.attempt("SELECT id FROM `e u`.items"), 1051, "Unknown table");
            }
        }
    }

    @Test
    void credentialsAndHeadersAreSentPagesAreFollowedAndVendedKeysWin() throws Exception {
        Storage dataset = store.directory(name + "/t.lance");
        Table.numbers().create(dataset, 5);
        S3Server.Key vended = issue();
        S3Server.Key revoked = issue();
        store.revoke(revoked);
        keepSecret(TOKEN);
        keepSecret("second-key");
        int port = serve(target -> new Reply(
                200,
                target.contains("/describe")
                        ? "{\"location\":\"%s\",\"storage_options\":{\"access_key_id\":\"%s\",\"aws_secret_access_key\":\"%s\"}}"
                                .formatted(dataset.uri(), vended.access(), vended.secret())
                        : target.endsWith("page_token=a%26b")
                                ? "{\"tables\":[\"t\"],\"page_token\":null}"
                                : "{\"tables\":[\"s\"],\"page_token\":\"a&b\"}"));
        create(
                port,
                ", 'lance.rest.security.type'='bearer', 'lance.rest.bearer-token'='%s', 'lance.rest.header.X-Tenant'='acme', %s, %s"
                        .formatted(TOKEN, S3Server.addressProperties(store.port()), revoked.properties()));

        assertThat(sql.column("Tables_in_default", "SHOW TABLES")).containsExactly("s", "t");
        assertThat(sql.rows("SELECT id FROM t")).hasSize(5);
        assertThat(authorisations).containsOnly("Bearer " + TOKEN + " null acme");

        authorisations.clear();
        sql.run(
                "ALTER CATALOG " + name
                        + " SET PROPERTIES ('lance.rest.security.type'='api_key', 'lance.rest.api-key'='second-key', 'lance.rest.bearer-token'='')");
        sql.run("DESC t");
        assertThat(authorisations).containsOnly("null second-key acme");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SHOW TABLES | 401 | {"error":"bad rest-token-0123456789"}       | check lance.rest.security.type
            SHOW TABLES | 500 | {"error":"lost rest-token-0123456789 here"} | HTTP 500 lost *** here
            SHOW TABLES | 302 | {}                                          | HTTP 302
            SHOW TABLES | 404 | {}                                          | check lance.rest.uri
            SHOW TABLES | 200 | <html>                                      | JSON object
            SHOW TABLES | 200 | {}                                          | no list of tables
            SHOW TABLES | 200 | {"tables":[],"page_token":"again"}          | repeats a page
            DESC t      | 200 | {}                                          | no location
            DESC t      | 200 | {"location":"/t","managed_versioning":true} | manages the versions
            DESC t      | 200 | {"location":"gs://bucket/t"}                | is not supported; use an
            """)
    void aFaultyServiceIsExplained(String statement, int status, String body, String words) throws Exception {
        keepSecret(TOKEN);
        create(
                serve(target -> new Reply(status, body)),
                ", 'lance.rest.security.type'='bearer', 'lance.rest.bearer-token'='" + TOKEN + "'");

        assertRefused(sql.attempt(statement), 1105, words);
    }

    @Test
    void newKeysWithEachAnswerKeepTheCachesUntilTheOldAreRefused() throws Exception {
        Storage dataset = store.directory(name + "/t.lance");
        Table.numbers().create(dataset, 5);
        List<S3Server.Key> vended = new CopyOnWriteArrayList<>();
        try (S3Gateway gateway = new S3Gateway(store)) {
            create(
                    serve(target -> {
                        vended.add(0, store.issue());
                        return new Reply(
                                200,
                                "{\"location\":\"%s\",\"storage_options\":{\"access_key_id\":\"%s\",\"secret_access_key\":\"%s\",\"expires_at_millis\":\"4102444800000\"}}"
                                        .formatted(
                                                dataset.uri(),
                                                vended.get(0).access(),
                                                vended.get(0).secret()));
                    }),
                    ", " + S3Server.addressProperties(gateway.port()));
            for (int i = 0; i < 3; i++) {
                assertThat(sql.rows("SELECT id FROM t")).hasSize(5);
            }
            assertThat(vended).hasSizeGreaterThan(2);
            assertThat(gateway.seen().stream().map(S3Gateway.Request::accessKey).distinct())
                    .hasSize(1);

            vended.forEach(store::revoke);

            assertThat(sql.rows("SELECT id FROM t")).hasSize(5);
        }
    }

    @Test
    void aBusyServiceIsAskedAgainAndNeedNotListNamespaces() throws Exception {
        Queue<Integer> refusals = new ConcurrentLinkedQueue<>();
        create(
                serve(target -> target.contains("/table/list")
                        ? new Reply(Objects.requireNonNullElse(refusals.poll(), 200), "{\"tables\":[\"t\"]}")
                        : new Reply(406, "{}")),
                "");
        refusals.addAll(List.of(429, 503));
        assertThat(sql.column("Tables_in_default", "SHOW TABLES")).containsExactly("t");
        assertThat(refusals).isEmpty();
        assertThat(sql.column("Database", "SHOW DATABASES")).containsExactly("default");
    }

    @Test
    void anAnswerIsLimitedInSizeAndTime() throws Exception {
        CountDownLatch over = new CountDownLatch(1);
        create(
                serve(target -> {
                    if (target.contains("/describe")) {
                        Uninterruptibles.awaitUninterruptibly(over);
                    }
                    return new Reply(200, " ".repeat(17 << 20));
                }),
                "");
        try {
            assertRefused(sql.attempt("SHOW TABLES"), 1105, "larger than the limit");
            sql.run("SET query_timeout = 1");
            assertRefused(sql.attempt("DESC t"), 3024, "query_timeout");
            sql.run("SET query_timeout = 60");
        } finally {
            over.countDown();
        }
    }

    private void create(int port, String more) throws SQLException {
        sql.run(
                "CREATE CATALOG %s PROPERTIES ('type'='lance', 'lance.catalog.type'='rest', 'lance.rest.uri'='http://127.0.0.1:%d/'%s)"
                        .formatted(name, port, more));
        sql.run("SWITCH " + name);
    }

    private static void declare(DirectoryNamespace namespace, List<String> id, int rows) throws IOException {
        String location =
                namespace.declareTable(new DeclareTableRequest().id(id)).getLocation();
        Table.of(Column.bigint("id", row -> row), Column.vector("v", 4))
                .create(new Storages().at(new TLocation(location)), rows);
    }

    private int serve(Function<String, Reply> script) throws IOException {
        scripted = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        scripted.createContext("/", exchange -> {
            try (exchange) {
                authorisations.add(Stream.of("authorization", "x-api-key", "x-tenant")
                        .map(exchange.getRequestHeaders()::getFirst)
                        .collect(Collectors.joining(" ")));
                Reply reply = script.apply(exchange.getRequestURI().toString());
                byte[] body = reply.body().getBytes(UTF_8);
                exchange.sendResponseHeaders(reply.status(), body.length);
                exchange.getResponseBody().write(body);
            }
        });
        scripted.start();
        return scripted.getAddress().getPort();
    }
}
