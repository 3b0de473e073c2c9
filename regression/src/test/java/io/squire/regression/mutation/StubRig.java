package io.squire.regression.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.be.Backend;
import io.squire.common.config.ConfigKey;
import io.squire.fe.Frontend;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobTable;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.InProcessNodes;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Table;
import io.squire.regression.stub.Behaviour;
import io.squire.regression.stub.Hang;
import io.squire.regression.stub.StubBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A frontend, a stub and a real backend behind it, all on sockets. Each test gets a table {@code t} with an index
 * {@code old}, and must leave no name held once its faults are gone.
 */
final class StubRig implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    static final String MUTATE = "lance_index_mutate";
    static final String STAGE = "lance_index_stage";
    static final String DESCRIBE = "lance_describe";
    static final String REFRESH = "lance_refresh";

    private final ExecutorService clients = Executors.newCachedThreadPool();
    private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();
    private Path root;
    private Backend backend;
    private StubBackend stub;
    private Frontend frontend;
    private int tests;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        root = Files.createTempDirectory("squire-stub").toRealPath();
        backend = InProcessNodes.startBackend(root.resolve("be"), Map.of());
        stub = new StubBackend(backend.port());
        frontend = InProcessNodes.startFrontend(
                root.resolve("fe"), root, List.of(stub.address()), Map.of("heartbeat_timeout_second", "60"));
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException, SQLException {
        tests++;
        Table.numbers().create(dataset(), 100);
        try (Sql sql = Sql.connect("127.0.0.1", frontend.queryPort())) {
            sql.run("CREATE CATALOG c%d PROPERTIES ('type'='lance', 'warehouse'='%s')".formatted(tests, warehouse()));
        }
        frontend.services().config().keys().stream()
                .filter(ConfigKey::live)
                .forEach(key -> set(key.name(), key.defaultText()));
        set("lance_index_job_refresh_retry_second", "1");
        connect().run("CREATE INDEX old ON t (x) USING BTREE");
        stub.reset();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        stub.reset();
        for (AutoCloseable resource : opened) {
            resource.close();
        }
        opened.clear();
        set("lance_index_auto_settle", "true");
        Waiting.forThe("jobs to finish")
                .untilAsserted(() -> assertThat(jobs().unfinished()).isEmpty());
        assertThat(jobs().claims().holders()).isEmpty();
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        clients.shutdownNow();
        frontend.close();
        stub.close();
        backend.close();
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    StubBackend stub() {
        return stub;
    }

    JobTable jobs() {
        return frontend.services().state().jobs();
    }

    Job lastJob() {
        return jobs().find(jobs().lastId()).orElseThrow();
    }

    Path warehouse() {
        return root.resolve("w" + tests);
    }

    Path dataset() {
        return warehouse().resolve("t.lance");
    }

    Path auditLog() {
        return root.resolve("fe.audit.log");
    }

    void set(String key, String value) {
        frontend.services().config().update(Map.of(key, value));
    }

    /** Holds a method's calls until the result is closed, or else until the test ends. */
    Hang hang(String method, Behaviour afterwards) {
        Hang hang = stub.on(method, new Hang(afterwards));
        opened.add(0, hang);
        return hang;
    }

    Sql connect() throws SQLException {
        Sql sql = Sql.connect("127.0.0.1", frontend.queryPort());
        opened.add(sql);
        sql.run("USE c" + tests + ".`default`");
        return sql;
    }

    Answer attempt(String statement) throws SQLException {
        return connect().attempt(statement);
    }

    CompletableFuture<Answer> submit(Sql sql, String statement) {
        return CompletableFuture.supplyAsync(() -> sql.attempt(statement), clients);
    }

    List<String> indexes() throws SQLException {
        return connect().column("Key_name", "SHOW INDEX FROM t");
    }
}
