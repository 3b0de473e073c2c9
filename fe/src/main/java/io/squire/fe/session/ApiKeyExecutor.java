package io.squire.fe.session;

import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.service.ApiKeys;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.ApiKey;
import java.util.List;

/** Statements on the keys of the HTTP port. */
record ApiKeyExecutor(ApiKeys keys, Config config) implements Handlers.Family {
    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.CreateApiKey.class, this::create);
        handlers.on(
                Statement.DropApiKey.class,
                (statement, run) -> keys.drop(run.caller(), run.user(), statement.name(), statement.ifExists()));
        handlers.on(
                Statement.ShowApiKeys.class,
                (statement, run) -> run.show(Listing.of(
                        keys.seenBy(run.user()),
                        List.of(
                                Field.text("Name", ApiKey::name),
                                Field.text("User", ApiKey::user),
                                Field.text("CreateTime", key -> run.state().time(key.createMs()))))));
    }

    private void create(Statement.CreateApiKey statement, Execution run) {
        if (!run.state().isPrivate() && !config.get(FeConfig.CLEAR_CREDENTIALS)) {
            throw new SqlException(
                    ErrorCode.TLS_REQUIRED,
                    "The key would cross the network in the clear; connect with TLS, or from the frontend's machine");
        }
        String key = keys.create(
                run.caller(),
                statement.name(),
                statement.user().orElse(run.user().name()));
        run.show(Listing.ofText(List.of("ApiKey"), List.of(List.of(key))));
    }
}
