package io.squire.regression.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.be.Backend;
import io.squire.fe.Frontend;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.InProcessNodes;
import io.squire.regression.cluster.Sql;
import io.squire.regression.stub.StubBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A real backend, and a frontend that reaches it through a stub, shared by the whole run. Each test gets a catalog of
 * its own over an empty warehouse, and a connection that uses it.
 */
abstract class SearchRig {
    static final String LIST = "lance_list";
    static final String DESCRIBE = "lance_describe";
    static final String SCAN = "lance_scan_open";

    Nodes nodes;
    StubBackend stub;
    String catalog;
    Path warehouse;
    Path dataset;
    Sql sql;

    @RegisterExtension
    final BeforeEachCallback join = context -> {
        nodes = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(Nodes.class);
        stub = nodes.stub;
        catalog = "c" + nodes.names.incrementAndGet();
        warehouse = Files.createDirectory(nodes.root.resolve(catalog));
        dataset = warehouse.resolve("t.lance");
        checkListingsEvery(3600);
        sql = connect(nodes.frontend);
        stub.reset();
    };

    @AfterEach
    void disconnect() throws SQLException {
        stub.reset();
        sql.close();
    }

    Sql connect(Frontend frontend) throws SQLException {
        Sql client = Sql.connect("127.0.0.1", frontend.queryPort());
        client.run("CREATE CATALOG IF NOT EXISTS %s PROPERTIES ('type'='lance', 'warehouse'='%s')"
                .formatted(catalog, warehouse));
        client.run("SWITCH " + catalog);
        client.run("USE `default`");
        client.run("REFRESH CATALOG " + catalog);
        return client;
    }

    void checkListingsEvery(int seconds) {
        nodes.frontend.services().config().update(Map.of("lance_listing_check_interval_second", "" + seconds));
    }

    /** A call of a search function on the table t. */
    String search(String function, String column, String options) {
        return "%s('table'='%s.default.t', 'column'='%s', %s)".formatted(function, catalog, column, options);
    }

    List<String> ids(String source) throws SQLException {
        return sql.column("id", "SELECT id FROM " + source);
    }

    void assertRefused(String statement, int code, String words) {
        Answer answer = sql.attempt(statement);
        assertThat(answer.code()).as("%s: %s", statement, answer.message()).isEqualTo(code);
        assertThat(answer.message()).contains(words);
    }

    static final class Nodes implements AutoCloseable {
        final Path root = Files.createTempDirectory("squire-search").toRealPath();
        final AtomicInteger names = new AtomicInteger();
        final Backend backend =
                InProcessNodes.startBackend(root.resolve("be"), Map.of("lance_scan_memory_limit", "4M"));
        final StubBackend stub = new StubBackend(backend.port());
        final Frontend frontend = frontendOf(List.of(stub));

        Nodes() throws IOException {}

        Frontend frontendOf(List<StubBackend> backends) throws IOException {
            String home = "fe" + names.incrementAndGet();
            return InProcessNodes.startFrontend(
                    root.resolve(home),
                    root.resolve(home + "-log"),
                    Lists.transform(backends, StubBackend::address),
                    Map.of("heartbeat_timeout_second", "60"));
        }

        @Override
        public void close() throws IOException {
            frontend.close();
            stub.close();
            backend.close();
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
