package io.squire.fe.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.net.InetAddresses;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExchangeTest {
    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, false, false, false, true",
        "::1, false, false, true, true",
        "192.0.2.1, false, false, false, false",
        "192.0.2.1, true, false, true, true",
        "192.0.2.1, false, true, false, true",
        "192.0.2.1, false, true, true, false"
    })
    void beyondLoopbackCredentialsNeedTls(
            String client, boolean secure, String allowed, String required, boolean taken) {
        Config config = Config.of(
                FeConfig.KEYS, Map.of("allow_credentials_in_clear", allowed, "require_secure_transport", required));
        Throwable refusal =
                catchThrowable(() -> Exchange.requirePrivacy(config, secure, InetAddresses.forString(client)));
        assertThat(Optional.ofNullable(refusal).map(e -> ((SqlException) e).code()))
                .isEqualTo(taken ? Optional.empty() : Optional.of(ErrorCode.TLS_REQUIRED));
    }
}
