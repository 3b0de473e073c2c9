package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.result.RowSink;
import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Account;
import io.squire.fe.state.Privilege;
import java.net.InetAddress;
import java.time.Clock;
import java.util.List;

/** Runs a statement in a short session of its own, and gives its rows and warnings as JSON. Thread-safe. */
public final class Statements {
    private static final int TIMEOUT_SECONDS = 30;

    private final WebSessions sessions;
    private final Clock clock;
    private final Config config;

    public Statements(WebSessions sessions, Clock clock, Config config) {
        this.config = config;
        this.clock = clock;
        this.sessions = sessions;
    }

    JsonNode run(Account user, InetAddress address, String sql) {
        ClientSession session = sessions.open(user, address);
        try {
            session.execute(
                    "SET query_timeout = " + TIMEOUT_SECONDS + ", time_zone = '+00:00', lance_index_async = true",
                    List.of(),
                    RowSink.NONE);
            ObjectNode answer = JsonNodeFactory.instance.objectNode();
            FirstRows rows = new FirstRows(new JsonRows(answer.putArray("rows")));
            session.execute(sql, List.of(), rows);
            rows.addCounts(answer.put("now", clock.millis()));
            addRights(answer.putObject("rights"), user);
            ArrayNode warnings = answer.putArray("warnings");
            if (session.warningCount() > 0) {
                session.execute("SHOW WARNINGS", List.of(), new JsonRows(warnings));
            }
            return answer;
        } finally {
            session.close();
        }
    }

    /** So that a page offers only the actions that would be allowed. */
    private void addRights(ObjectNode rights, Account user) {
        rights.put("admin", user.administersAll()).put("mutable", config.get(FeConfig.MUTATION_ENABLED));
        for (Privilege privilege : List.of(Privilege.SHOW, Privilege.SELECT, Privilege.ALTER)) {
            ArrayNode scopes = rights.putArray(privilege.name());
            user.grants().stream()
                    .filter(grant -> user.has(privilege, grant.scope()))
                    .forEach(grant -> grant.scope().path().forEach(scopes.addArray()::add));
        }
    }
}
