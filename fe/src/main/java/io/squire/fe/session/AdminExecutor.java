package io.squire.fe.session;

import com.google.common.net.HostAndPort;
import io.squire.common.config.ConfigException;
import io.squire.common.config.ConfigKey;
import io.squire.fe.backend.BackendRole;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.cluster.Frontends;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.journal.Backups;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.service.BackendRoles;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.FrontendInfo;
import io.squire.fe.time.Budget;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The cluster's nodes and the frontends' settings. */
final class AdminExecutor implements Handlers.Family {
    private final Services services;
    private final Frontends frontends;
    private final BackendRoles backendRoles;

    AdminExecutor(Services services, Frontends frontends, BackendRoles backendRoles) {
        this.services = services;
        this.frontends = frontends;
        this.backendRoles = backendRoles;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.ShowBackends.class, (statement, run) -> run.show(backends(run.state())));
        handlers.on(Statement.ShowFrontends.class, (statement, run) -> run.show(frontends(run.state(), run.budget())));
        handlers.on(
                Statement.AlterBackends.class,
                (statement, run) -> statement
                        .addresses()
                        .forEach(address -> backendRoles.set(run.caller(), address, statement.role())));
        handlers.on(
                Statement.AlterFrontends.class,
                (statement, run) -> frontends.change(run.caller(), statement.address(), statement.add()));
        handlers.on(Statement.ShowConfig.class, (statement, run) -> run.show(settings(), statement.filter()));
        handlers.on(Statement.SetConfig.class, this::set);
        handlers.on(Statement.BackUpJournal.class, (statement, run) -> {
            Path file = services.audit()
                    .statement(
                            run.caller(),
                            "ADMIN BACKUP JOURNAL",
                            () -> Backups.write(
                                    services.state().image(),
                                    services.config().get(FeConfig.META_DIR),
                                    services.clock().instant()));
            run.show(Listing.ofText(List.of("File"), List.of(List.of(file.toString()))));
        });
    }

    private Listing backends(SessionState state) {
        return Listing.of(
                services.link().statuses(),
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
                        Field.text(
                                "SystemDecommissioned",
                                backend -> String.valueOf(
                                        services.state().backends().get(backend.address())
                                                == BackendRole.DECOMMISSIONED)),
                        Field.text(
                                "Draining",
                                backend -> String.valueOf(backend.load().draining())),
                        Field.text("Version", BackendStatus::version),
                        Field.number("ProcessEpoch", BackendStatus::epoch),
                        Field.text("LastHeartbeat", backend -> state.time(backend.lastHeartbeatMs())),
                        Field.number("RunningTasks", backend -> backend.tasks().size()),
                        Field.text("ErrMsg", BackendStatus::error),
                        Field.text("LastStartTime", backend -> state.time(backend.epoch()))));
    }

    private Listing frontends(SessionState state, Budget budget) {
        return Listing.of(
                frontends.list(budget),
                List.of(
                        Field.text(
                                "Host",
                                frontend -> HostAndPort.fromString(
                                                frontend.member().address())
                                        .getHost()),
                        Field.number(
                                "EditLogPort",
                                frontend -> HostAndPort.fromString(
                                                frontend.member().address())
                                        .getPort()),
                        Field.number(
                                "QueryPort",
                                frontend -> frontend.running()
                                        .map(FrontendInfo::queryPort)
                                        .orElse(0)),
                        Field.number(
                                "HttpPort",
                                frontend -> frontend.running()
                                        .map(FrontendInfo::httpPort)
                                        .orElse(0)),
                        Field.text("Role", frontend -> frontend.leads() ? "LEADER" : "FOLLOWER"),
                        Field.text("IsMaster", frontend -> String.valueOf(frontend.leads())),
                        Field.text(
                                "Alive",
                                frontend -> String.valueOf(frontend.running().isPresent())),
                        Field.text(
                                "Version",
                                frontend -> frontend.running()
                                        .map(FrontendInfo::version)
                                        .orElse("")),
                        Field.text(
                                "LastStartTime",
                                frontend -> state.time(frontend.running()
                                        .map(FrontendInfo::startMs)
                                        .orElse(0L))),
                        Field.text("ErrMsg", Frontends.Status::problem),
                        Field.text("CurrentConnected", frontend -> frontend.isThis() ? "Yes" : "No"),
                        Field.number("ReadsLevel", Frontends.Status::level),
                        Field.number(
                                "JournalLevel", frontend -> services.state().level())));
    }

    private Listing settings() {
        return Listing.of(
                services.config().keys(),
                List.of(
                        Field.text("Key", ConfigKey::name),
                        Field.text("Value", services.config()::text),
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
        Set<String> known =
                services.config().keys().stream().map(ConfigKey::name).collect(Collectors.toSet());
        Map<String, String> shown = new LinkedHashMap<>(settings);
        shown.replaceAll((key, value) -> known.contains(key) ? value : "?");
        services.audit().statement(run.caller(), "ADMIN SET FRONTEND CONFIG " + shown, () -> {
            try {
                frontends
                        .configure(settings, run.budget())
                        .forEach(address -> run.warn("Frontend " + address + " did not confirm the change"));
                return settings;
            } catch (ConfigException e) {
                throw new SqlException(ErrorCode.GENERIC, "Nothing was changed: " + e.getMessage(), e);
            }
        });
    }
}
