package io.squire.fe.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.Spelling;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DataFusionTextTest {
    @Test
    void anyTokensGiveAnExpressionOrARefusal() {
        Random random = new Random(1);
        long parsed = IntStream.range(0, 20_000)
                .filter(round -> {
                    byte[] input = new byte[1 + random.nextInt(6)];
                    random.nextBytes(input);
                    return DataFusionFuzzer.parses(DataFusionFuzzer.tokens(input));
                })
                .count();

        assertThat(parsed).isGreaterThan(500);
    }

    @Test
    void usersTextStaysText() {
        List<String> pieces = List.of("'", "\"", "`", "\\", "\\'", ")", " OR true", "--", "/*", ";", "#", "\n", "😀");
        Random random = new Random(2);
        for (int round = 0; round < 1000; round++) {
            String text = random.ints(1 + random.nextInt(6), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());

            assertThat(DataFusionText.expression(Spelling.quoted(text) + " = '" + text.replace("'", "''") + "'"))
                    .isEqualTo(new Expression.Comparison(
                            new Expression.ColumnName(Name.of(text)),
                            Expression.Operator.EQUAL,
                            new Expression.Text(text)));
        }
    }
}
