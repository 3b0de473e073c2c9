package io.squire.fe.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.state.TableName;
import org.junit.jupiter.api.Test;

class TableHistoryTest {
    @Test
    void aLongPastStaysInViewWithinTheLimit() {
        TableHistory history = new TableHistory();
        for (int second = 0; second <= 100_000; second++) {
            history.add(new TableHistory.Point(new TableName("c", "d", "t"), second * 1000L, second, 0, 0));
        }

        assertThat(history.points().stream().map(TableHistory.Point::fragments).toList())
                .hasSizeBetween(TableHistory.MAX_POINTS / 2, TableHistory.MAX_POINTS)
                .isSorted()
                .startsWith(0)
                .endsWith(100_000)
                .anyMatch(second -> second > 48_000 && second < 52_000);
    }
}
