package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.squire.fe.result.RowSink;
import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Account;
import java.net.InetAddress;
import java.util.List;

/** Runs a statement in a short session of its own, and gives its rows and warnings as JSON. Thread-safe. */
public final class Statements {
    private static final int TIMEOUT_SECONDS = 30;

    private final WebSessions sessions;

    public Statements(WebSessions sessions) {
        this.sessions = sessions;
    }

    JsonNode run(Account user, InetAddress address, String sql) {
        ClientSession session = sessions.open(user, address);
        try {
            session.execute(
                    "SET query_timeout = " + TIMEOUT_SECONDS + ", time_zone = '+00:00'", List.of(), RowSink.NONE);
            ObjectNode answer = JsonNodeFactory.instance.objectNode();
            session.execute(sql, List.of(), new JsonRows(answer.putArray("rows")));
            ArrayNode warnings = answer.putArray("warnings");
            if (session.warningCount() > 0) {
                session.execute("SHOW WARNINGS", List.of(), new JsonRows(warnings));
            }
            return answer;
        } finally {
            session.close();
        }
    }
}
