package io.squire.regression.fault;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
    private static final ImmutableList<Integer> WANTED = ImmutableList.of(2);

    @ParameterizedTest
    @CsvSource({
        "0, COMMITTED, 2, true, 0",
        "5105, COMMITTED, 2, true, 0",
        "5104, COMMITTED, 2, true, 0",
        "-1, NOT_COMMITTED, '', false, 0",
        "5108, NOT_COMMITTED, '', false, 0",
        "0, COMMITTED, 2, false, 2",
        "5108, NOT_COMMITTED, '', true, 2",
        "5104, NOT_COMMITTED, '', true, 1",
        "5108, COMMITTED, 2, true, 1",
        "0, COMMITTED, 3, true, 1",
        "1105, NOT_COMMITTED, '', false, 1"
    })
    void eachFalseClaimIsFound(int code, String state, String version, boolean landed, int falseClaims) {
        History history = new History(List.of(
                entry(1, "theirs", List.of()), landed ? entry(2, "ours", WANTED) : entry(2, "seal", List.of())));

        assertThat(Judge.contradictions(new Answer(code, ""), job(state, version), history, WANTED))
                .hasSize(falseClaims);
    }

    @Test
    void aSecondCommitOfTheSameInvocationIsFound() {
        History history =
                new History(List.of(entry(1, "theirs", List.of()), entry(2, "ours", WANTED), entry(3, "ours", WANTED)));

        assertThat(Judge.contradictions(new Answer(Answer.OK, ""), job("COMMITTED", "2"), history, WANTED))
                .singleElement()
                .asString()
                .contains("[2, 3]");
    }

    @Test
    void aCommitWithoutAJobIsFound() {
        History history = new History(List.of(entry(1, "theirs", List.of()), entry(2, "ours", WANTED)));

        assertThat(Judge.contradictions(new Answer(Answer.CONNECTION_LOST, ""), Optional.empty(), history, WANTED))
                .hasSize(1);
    }

    private static History.Entry entry(long version, String transaction, List<Integer> fields) {
        return new History.Entry(version, Optional.of(transaction), fields, Set.of());
    }

    private static Optional<Row> job(String state, String version) {
        return Optional.of(new Row(Map.of("State", state, "CommittedVersion", version, "InvocationId", "ours")));
    }
}
