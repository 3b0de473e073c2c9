package io.squire.regression.s3;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Times the removal of 10,000 versions from a distant S3, beside LanceDB's. It runs only when it is named. */
@EnabledIfSystemProperty(named = "bench", matches = "(.*,)?vacuum(,.*)?")
class VacuumBenchmark extends S3ClusterTest {
    private static final int VERSIONS = 10_000;
    private static final Duration DELAY = Duration.ofMillis(20);

    private final AtomicInteger requests = new AtomicInteger();

    @Test
    void removeVersions() throws Exception {
        S3Server.Key key = issue();
        try (S3Gateway gateway = new S3Gateway(store);
                LanceDbDriver driver = new LanceDbDriver()) {
            sql.run(catalog(gateway, key));
            sql.run("USE " + name + ".`default`");
            gateway.treat(request -> {
                requests.incrementAndGet();
                Uninterruptibles.sleepUninterruptibly(DELAY);
                return S3Gateway.Treatment.PASS;
            });
            LanceDbTable peer = driver.open(Path.of("theirs.lance"));
            Map<String, ?> handle = lanceDbHandle(gateway, key);

            System.out.println("| Side | Seconds | Requests | Files left in _versions |\n|---|---|---|---|");
            measure("LanceDB", "theirs", () -> {
                peer.time(List.of(Map.of("limit", 1)), 1, handle);
                return peer.cleanUpAt(handle);
            });
            int whole = measure("Squire", "ours", () -> sql.row("VACUUM ours RETAIN 0 HOURS FORCE"));
            measure("Squire, killed half-way", "killed", () -> killAfter(whole / 2));
            assertThat(sql.row("SELECT count(*) AS n FROM killed").number("n")).isEqualTo(100);
        }
    }

    /** Ends when the job has, and a second statement has removed what the first had not reached. */
    private Row killAfter(int count) throws Exception {
        String statement = "VACUUM " + name + ".`default`.killed RETAIN 0 HOURS FORCE";
        CompletableFuture<Answer> first = cluster.submit(statement);
        Waiting.forThe("middle of the vacuum").until(() -> requests.get() >= count);
        cluster.backends().forEach(backend -> Signals.kill(backend.process()));
        first.get();
        Waiting.forThe("job to settle").until(() -> sql.attempt(statement).code() == Answer.OK);
        return new Jobs(cluster, "killed").latest().orElseThrow();
    }

    /** Returns the number of requests. */
    @CanIgnoreReturnValue
    private int measure(String side, String table, Callable<?> cleanUp) throws Exception {
        Storage dataset = store.directory(name + "/" + table + ".lance");
        Table.numbers().create(dataset, 100);
        addVersions(dataset, VERSIONS, version -> Instant.now());
        requests.set(0);
        Stopwatch time = Stopwatch.createStarted();
        cleanUp.call();
        System.out.printf(
                Locale.ROOT,
                "| %s | %.1f | %d | %d |%n",
                side,
                time.elapsed().toMillis() / 1e3,
                requests.get(),
                dataset.list(Versions.DIRECTORY).size());
        return requests.get();
    }
}
