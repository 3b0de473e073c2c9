package io.squire.fe.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.state.Catalog;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VendedKeysTest {
    private static final Catalog CATALOG = new Catalog(1, "c", Map.of(), 0);

    private long now;
    private final VendedKeys keys = new VendedKeys(() -> Instant.ofEpochMilli(now));

    @Test
    void temporaryKeysServeForHalfTheirLife() {
        assertThat(token("first", "eu")).isEqualTo("first");
        now = 499;
        assertThat(token("second", "eu")).isEqualTo("first");
        assertThat(token("moved", "us")).isEqualTo("moved");
        now = 500;
        assertThat(token("third", "eu")).isEqualTo("third");
    }

    @Test
    void refusedAndLastingKeysAreReplacedAtOnce() {
        assertThat(token("first", "eu")).isEqualTo("first");
        assertThat(keys.forget("s3://b/t")).isTrue();
        assertThat(token("second", "eu")).isEqualTo("second");
        for (String key : List.of("old", "new")) {
            assertThat(keys.steady(CATALOG, "s3://b/u", Map.of("access_key_id", key)))
                    .containsValue(key);
        }
    }

    private String token(String token, String region) {
        return keys.steady(
                        CATALOG,
                        "s3://b/t",
                        Map.of(
                                "aws_session_token",
                                token,
                                "region",
                                region,
                                "expires_at_millis",
                                Long.toString(now + 1000)))
                .get("aws_session_token");
    }
}
