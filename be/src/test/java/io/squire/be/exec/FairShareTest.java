package io.squire.be.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FairShareTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
        a user alone can take every turn,            64, 63,  63, true
        but no more,                                 64, 64,  64, false
        another user still gets an eighth of them,   64, 71,  7,  true
        and then waits too,                          64, 72,  8,  false
        many users stop at twice the limit,          64, 128, 0,  false
        the least guarantee is one turn,             1,  1,   0,  true
        """)
    void whoMayStart(String name, int limit, int working, int workingOfUser, boolean starts) {
        assertThat(FairShare.mayStart(limit, working, workingOfUser)).isEqualTo(starts);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
        a long join gives way to a search,             5000, 5000,  2,    true
        and to a search that it has slowed,            5000, 30000, 237,  true
        a short query of a heavy user does not,        99,   30000, 0,    false
        a slow search does not give way to joins,      237,  237,   30000, false
        equals do not give way,                        5000, 5000,  4000, false
        six joins give way to one of the same age,     5000, 30000, 5000, true
        """)
    void whoGivesWay(String name, long workedMs, long loadMs, long otherMs, boolean givesWay) {
        assertThat(FairShare.givesWay(
                        Duration.ofMillis(workedMs), Duration.ofMillis(loadMs), List.of(Duration.ofMillis(otherMs))))
                .isEqualTo(givesWay);
    }

    @Test
    void aUsersQueriesTogetherKeepHalfACore() {
        Duration slice = Duration.ofMillis(10);
        for (int queries : List.of(1, 6, 64)) {
            assertThat(slice.plus(FairShare.longestPause(slice, queries))).isEqualTo(slice.multipliedBy(2L * queries));
        }
        assertThat(FairShare.longestPause(Duration.ofHours(1), 1)).isEqualTo(Duration.ofMillis(20));
    }
}
