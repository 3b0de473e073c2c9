package io.squire.fe;

import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;

/** A frontend in this process, without backends. */
final class TestFrontend {
    private TestFrontend() {}

    static Frontend start(Path home, Clock clock, Map<String, String> settings) throws IOException {
        Map<String, String> all = new HashMap<>(Map.of(
                "query_port", "0",
                "http_port", "0",
                "edit_log_port", "0",
                "meta_dir", home + "/meta",
                "audit_log_dir", home + "/log",
                "backends", ""));
        all.putAll(settings);
        return Frontend.start(Config.of(FeConfig.KEYS, all), clock);
    }
}
