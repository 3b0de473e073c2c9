package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.squire.common.ValueText;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Account;
import io.squire.thrift.TValue;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Runs a statement in a short session of its own, and gives its rows and warnings as JSON. Thread-safe. */
public final class Statements {
    private static final int TIMEOUT_SECONDS = 30;

    private final ClientSession.Factory sessions;

    /** Above the ids of the MySQL protocol, which have 32 bits. */
    private final AtomicLong lastId = new AtomicLong(1L << Integer.SIZE);

    public Statements(ClientSession.Factory sessions) {
        this.sessions = sessions;
    }

    JsonNode run(Account user, InetAddress address, String sql) {
        ClientSession session = sessions.open(new ClientSession.Client(
                lastId.incrementAndGet(), user.name(), user.id(), address.getHostAddress(), false, () -> {}));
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

    /** Each row becomes an object of texts and nulls. */
    private static final class JsonRows implements RowSink {
        private final ArrayNode rows;
        private List<Column> header = List.of();

        JsonRows(ArrayNode rows) {
            this.rows = rows;
        }

        @Override
        public void columns(List<Column> columns) {
            header = columns;
        }

        @Override
        public void row(List<TValue> values) {
            ObjectNode row = rows.addObject();
            for (int i = 0; i < values.size(); i++) {
                row.put(header.get(i).name(), values.get(i).isSetNone() ? null : ValueText.of(values.get(i)));
            }
        }

        @Override
        public CompletableFuture<Void> flush() {
            return CompletableFuture.completedFuture(null);
        }
    }
}
