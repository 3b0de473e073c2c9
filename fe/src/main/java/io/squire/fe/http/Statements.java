package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.squire.fe.result.RowSink;
import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Account;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import java.net.InetAddress;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs a statement in a short session of its own, and gives its rows and warnings as JSON. Thread-safe. */
public final class Statements {
    private static final int TIMEOUT_SECONDS = 30;

    private final WebSessions sessions;
    private final Clock clock;

    public Statements(WebSessions sessions, Clock clock) {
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
            session.execute(sql, List.of(), new JsonRows(answer.putArray("rows")));
            answer.put("now", clock.millis()).put("granted", !user.grants().isEmpty());
            answer.path("rows")
                    .forEach(row -> tableOf(row)
                            .ifPresent(table -> ((ObjectNode) row).put("mayAlter", user.has(Privilege.ALTER, table))));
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
    private static Optional<Scope> tableOf(JsonNode row) {
        return Stream.of(
                        List.of("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME"),
                        List.of("CatalogName", "DbName", "TableName"))
                .filter(columns -> columns.stream().allMatch(row::has))
                .map(columns -> new Scope(
                        Lists.transform(columns, column -> row.path(column).asText())))
                .findFirst();
    }
}
