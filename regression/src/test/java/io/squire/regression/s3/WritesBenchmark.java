package io.squire.regression.s3;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.regression.lancedb.Writers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Times writes to a distant S3, through Squire and by LanceDB itself. It runs only when it is named. */
@EnabledIfSystemProperty(named = "bench", matches = "(.*,)?s3writes(,.*)?")
class WritesBenchmark extends S3ClusterTest {
    private static final Duration DELAY = Duration.ofMillis(20);

    @Test
    void write(@TempDir Path scratch) throws Exception {
        S3Server.Key key = issue();
        try (S3Gateway gateway = new S3Gateway(store)) {
            sql.run(catalog(gateway, key));
            gateway.treat(request -> {
                Uninterruptibles.sleepUninterruptibly(DELAY);
                return S3Gateway.Treatment.PASS;
            });
            Writers squire = new Writers(Map.of(
                    "address",
                    "db://" + name,
                    "options",
                    Map.of(
                            "hostOverride",
                            "http://127.0.0.1:" + sql.row("SHOW FRONTENDS").get("HttpPort"),
                            "apiKey",
                            sql.row("CREATE API KEY " + name).get("ApiKey"))));
            Writers lanceDb = new Writers(lanceDbHandle(gateway, key));
            Writers.compare(squire, lanceDb, Duration.ofSeconds(10));
            new Writers(Map.of("address", scratch.toString())).create("source");
            System.out.printf(
                    Locale.ROOT,
                    "A bulk load of 20,000 rows takes Squire %.0f ms and LanceDB %.0f ms%n",
                    squire.copy(scratch.resolve("source.lance"), "ours"),
                    lanceDb.copy(scratch.resolve("source.lance"), "theirs"));
        }
    }
}
