package io.squire.fe.expr;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.squire.fe.sql.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvaluatorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            NULL OR TRUE | 1
            NULL AND TRUE | NULL
            NULL AND FALSE | 0
            2 NOT IN (1, NULL) | NULL
            NULL IS NOT TRUE | 1
            7 / 2 + 7 % 2 | 4.5
            1 / 0 | NULL
            '10' > 9 | 1
            'Abc' = 'aBC' | 1
            concat('a', 1, upper('b')) | a1B
            coalesce(NULL, char_length('é😀')) | 2
            """)
    void constantsFollowMysql(String expression, String value) {
        assertThat(Evaluator.constant(SqlText.expression(expression), new FixedEnvironment())
                        .text())
                .isEqualTo(value);
    }

    @Test
    void likeAgreesWithARegularExpression() {
        Map<String, String> parts = Map.of("a", "a", "B", "b", "%", ".*", "_", ".", "\\%", "%");
        List<String> keys = parts.keySet().stream().sorted().toList();
        Random random = new Random(5);
        for (int i = 0; i < 5000; i++) {
            List<String> pattern = random.ints(random.nextInt(6), 0, keys.size())
                    .mapToObj(keys::get)
                    .toList();
            String text = random.ints(random.nextInt(6), 0, 3)
                    .mapToObj(List.of("a", "b", "%")::get)
                    .collect(Collectors.joining());
            assertThat(new LikePattern(String.join("", pattern)).matchesIgnoringCase(text))
                    .as("%s LIKE %s", text, pattern)
                    .isEqualTo(text.matches(String.join("", Lists.transform(pattern, parts::get))));
        }
    }
}
