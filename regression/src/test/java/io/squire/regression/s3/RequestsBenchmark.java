package io.squire.regression.s3;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.storage.Storage;
import io.squire.cli.local.LocalNode;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the requests that reach S3, beside LanceDB's. It runs only when it is named. */
@EnabledIfSystemProperty(named = "bench", matches = "(.*,)?requests(,.*)?")
class RequestsBenchmark extends S3ClusterTest {
    private static final int SEARCHES = 50;
    private static final Duration DELAY = Duration.ofMillis(20);

    private S3Gateway gateway;

    @ParameterizedTest
    @ValueSource(ints = {200, 2000})
    void count(int versions) throws Exception {
        S3Server.Key key = issue();
        Storage dataset = store.directory(name + "/t.lance");
        Table.numbers().with(Column.vector("v", 32)).create(dataset, 20_000);
        try (S3Gateway opened = new S3Gateway(store);
                LanceDbDriver driver = new LanceDbDriver()) {
            gateway = opened;
            sql.run(catalog(gateway, key));
            sql.run("USE " + name + ".`default`");
            sql.run("CREATE INDEX i ON t (v) USING ANN");
            addVersions(dataset, versions);
            Map<String, ?> handle = lanceDbHandle(gateway, key);
            LanceDbTable peer = driver.open(Path.of("t.lance"));
            float[] vector = Column.vectorAt(7, 32);
            String search = "SELECT id FROM t ORDER BY v <-> '" + Arrays.toString(vector) + "' LIMIT 10";
            Callable<?> ours = () -> sql.rows(search);
            Callable<?> theirs =
                    () -> peer.time(List.of(Map.of("column", "v", "vector", vector, "limit", 10)), 1, handle);

            System.out.println("| Versions | Case | Requests | Time with 20 ms a request |\n|---|---|---|---|");
            searches(versions, "LanceDB's search", theirs);
            searches(versions, "Search through Lance", ours);
            sql.run("WARM UP INDEX i ON t");
            searches(versions, "Resident search", ours);
            afterARestart(versions, ours);
            once(
                    versions,
                    "FOR TIME AS OF",
                    () -> sql.rows("SELECT count(*) FROM t FOR TIME AS OF '2100-01-01 00:01:40'"));
            once(versions, "LanceDB's version by time", () -> peer.callAt(handle, "listVersions"));
            once(versions, "CREATE INDEX", () -> sql.rows("CREATE INDEX b ON t (x) USING BTREE"));
            once(versions, "LanceDB's createIndex", () -> peer.callAt(handle, "createIndex", "y"));
            assertThat(sql.rows("SHOW INDEX FROM t")).hasSize(3);
        }
    }

    private void searches(int versions, String title, Callable<?> search) throws Exception {
        for (int i = 0; i < SEARCHES; i++) {
            search.call();
        }
        gateway.treat(request -> {
            Uninterruptibles.sleepUninterruptibly(DELAY);
            return S3Gateway.Treatment.PASS;
        });
        int before = gateway.seen().size();
        Stopwatch time = Stopwatch.createStarted();
        for (int i = 0; i < SEARCHES; i++) {
            search.call();
        }
        System.out.printf(
                Locale.ROOT,
                "| %d | %s | %.1f | %d ms |%n",
                versions,
                title,
                (gateway.seen().size() - before) / (double) SEARCHES,
                time.elapsed().toMillis() / SEARCHES);
        gateway.treat(request -> S3Gateway.Treatment.PASS);
    }

    private void afterARestart(int versions, Callable<?> search) throws Exception {
        for (LocalNode backend : cluster.backends()) {
            Signals.kill(backend.process());
        }
        Waiting.forThe("next backend")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> !sql.rows("DESC t").isEmpty());
        int before = gateway.seen().size();
        once(versions, "The first " + SEARCHES + " searches after a restart", () -> {
            for (int i = 0; i < SEARCHES; i++) {
                search.call();
            }
            return null;
        });
        System.out.printf(
                "| %d | Those of them for data files | %d | |%n",
                versions,
                gateway.seen().stream()
                        .skip(before)
                        .filter(request -> request.head().contains(".lance/data/"))
                        .count());
    }

    private void once(int versions, String title, Callable<?> work) throws Exception {
        int before = gateway.seen().size();
        work.call();
        System.out.printf(
                Locale.ROOT,
                "| %d | %s | %d | |%n",
                versions,
                title,
                gateway.seen().size() - before);
    }
}
