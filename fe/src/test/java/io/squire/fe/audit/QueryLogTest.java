package io.squire.fe.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.state.Account;
import io.squire.fe.state.Password;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueryLogTest {
    private final List<String> lines = new ArrayList<>();
    private final QueryLog log = new QueryLog(() -> Duration.ofSeconds(5), lines::add);

    @Test
    void quickStatementsPushOutNeitherSlowNorFailedOnes() {
        add(1, 4999, 0);
        add(1, 5000, 0);
        add(1, 1000, 3024);
        add(1, 1, 1105);
        for (int i = 0; i < QueryLog.RECENT; i++) {
            add(2, 1, 0);
        }

        assertThat(log.visibleTo(new Account(1, "u", Password.NONE, List.of(), null)))
                .map(entry -> entry.id() + " " + entry.query().state() + " " + entry.slow())
                .containsExactly("4 FAILED false", "3 TIMED_OUT true", "2 FINISHED true");
        assertThat(lines).hasSize(2);
    }

    @Test
    void itsSizeIsBounded() {
        for (int i = 0; i < 2 * QueryLog.RECENT; i++) {
            add(1, i < QueryLog.RECENT && i % 2 == 0 ? 9000 : 1, i < QueryLog.RECENT ? 1105 : 0);
        }

        assertThat(log.visibleTo(Account.ROOT)).hasSize(QueryLog.RECENT + QueryLog.SLOW + QueryLog.FAILED);
    }

    private void add(long account, long millis, int error) {
        log.add(new QueryRecord(
                new QueryRecord.Origin("u", account, QueryRecord.Protocol.MYSQL, 1, "127.0.0.1"),
                "Select",
                "SELECT ?",
                List.of(),
                0,
                Duration.ofMillis(millis),
                0,
                0,
                error));
    }
}
