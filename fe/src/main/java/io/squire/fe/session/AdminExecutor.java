package io.squire.fe.session;

import com.google.common.net.HostAndPort;
import io.squire.common.Release;
import io.squire.common.config.ConfigException;
import io.squire.common.config.ConfigKey;
import io.squire.fe.FeCore;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.query.Listing;
import io.squire.fe.query.Listing.Field;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The cluster's nodes and this frontend's settings. */
final class AdminExecutor implements Handlers.Family {
    private final FeCore core;
    private final Supplier<FrontendInfo> self;

    AdminExecutor(FeCore core, Supplier<FrontendInfo> self) {
        this.core = core;
        this.self = self;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.ShowBackends.class, (statement, run) -> run.show(backends(run.state())));
        handlers.on(Statement.ShowFrontends.class, (statement, run) -> run.show(frontends(run.state())));
        handlers.on(Statement.ShowConfig.class, (statement, run) -> run.show(settings(), statement.filter()));
        handlers.on(Statement.SetConfig.class, this::set);
    }

    private Listing backends(SessionState state) {
        return Listing.of(
                core.backends().statuses(),
                List.of(
                        Field.text("BackendId", BackendStatus::address),
                        Field.text(
                                "Host",
                                backend -> HostAndPort.fromString(backend.address())
                                        .getHost()),
                        Field.number(
                                "BePort",
                                backend -> HostAndPort.fromString(backend.address())
                                        .getPort()),
                        Field.text("Role", backend -> "BACKEND"),
                        Field.text("Alive", backend -> String.valueOf(backend.alive())),
                        Field.text("Version", BackendStatus::version),
                        Field.number("ProcessEpoch", BackendStatus::epoch),
                        Field.text("LastHeartbeat", backend -> state.time(backend.lastHeartbeatMs())),
                        Field.number("RunningTasks", backend -> backend.tasks().size()),
                        Field.text("ErrMsg", BackendStatus::error)));
    }

    private Listing frontends(SessionState state) {
        return Listing.of(
                List.of(self.get()),
                List.of(
                        Field.text("Host", FrontendInfo::host),
                        Field.number("QueryPort", FrontendInfo::queryPort),
                        Field.number("HttpPort", FrontendInfo::httpPort),
                        Field.text("Role", frontend -> "LEADER"),
                        Field.text("IsMaster", frontend -> "true"),
                        Field.text("Alive", frontend -> "true"),
                        Field.text("Version", frontend -> Release.VERSION),
                        Field.text("LastStartTime", frontend -> state.time(frontend.startMs())),
                        Field.text(
                                "ErrMsg", frontend -> core.journal().failure().orElse(""))));
    }

    private Listing settings() {
        return Listing.of(
                core.config().keys(),
                List.of(
                        Field.text("Key", ConfigKey::name),
                        Field.text("Value", core.config()::text),
                        Field.text("Type", key -> key.type().expected()),
                        Field.text("IsMutable", key -> String.valueOf(key.live())),
                        Field.text("MasterOnly", key -> "false"),
                        Field.text("Comment", ConfigKey::description)));
    }

    private void set(Statement.SetConfig statement, Execution run) {
        Map<String, String> settings = Property.toMap(statement.settings());
        if (settings.isEmpty()) {
            throw SqlException.generic("Name a setting, as in ADMIN SET FRONTEND CONFIG (\"key\" = \"value\")");
        }
        // The value of an unknown key could be anything, even a secret.
        Set<String> known = core.config().keys().stream().map(ConfigKey::name).collect(Collectors.toSet());
        Map<String, String> shown = new LinkedHashMap<>(settings);
        shown.replaceAll((key, value) -> known.contains(key.strip().toLowerCase(Locale.ROOT)) ? value : "?");
        core.audit().statement(run.caller(), "ADMIN SET FRONTEND CONFIG " + shown, () -> {
            try {
                core.config().update(settings);
                return settings;
            } catch (ConfigException e) {
                throw new SqlException(ErrorCode.GENERIC, "Nothing was changed: " + e.getMessage(), e);
            }
        });
    }
}
