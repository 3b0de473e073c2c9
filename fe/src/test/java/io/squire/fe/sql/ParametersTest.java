package io.squire.fe.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ParametersTest {
    @Test
    void aValueStaysAValueWhateverItHolds() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            String text = random.ints(random.nextInt(12), 0, 16)
                    .mapToObj(i -> String.valueOf("'\"\\`?;%_-/*# \n\0a".charAt(i)))
                    .collect(Collectors.joining());
            assertThat(SqlText.statement("ADMIN SET FRONTEND CONFIG ('?' = ?) -- ?", List.of(new Parameter.Text(text))))
                    .isEqualTo(new Statement.SetConfig(List.of(new Property("?", text))));
        }
    }

    @Test
    void aBoundStatementEqualsTheOneWithLiterals() {
        String prepared =
                "SELECT a FROM vector_search('query_vector' = ?, 'top_k' = ?) WHERE a > ? AND b = ? LIMIT ?, ?";
        assertThat(SqlText.prepare(prepared)).isEqualTo(6);
        assertThat(SqlText.statement(
                        prepared,
                        List.of(
                                new Parameter.Text("[1]"),
                                number("5"),
                                number("-1.5"),
                                new Parameter.Null(),
                                number("2"),
                                new Parameter.Text("3"))))
                .isEqualTo(
                        SqlText.statement(
                                "SELECT a FROM vector_search('query_vector' = '[1]', 'top_k' = 5) WHERE a > -1.5 AND b = NULL LIMIT 2, 3"));
    }

    @Test
    void aParameterIsRefusedWhereItsValueCannotStand() {
        assertThatThrownBy(() -> SqlText.prepare("SELECT a FROM ?")).hasMessageContaining("column 15");
        assertThatThrownBy(() -> SqlText.statement("SELECT ?")).hasMessageContaining("only in a prepared statement");
        assertThatThrownBy(() -> SqlText.statement("SELECT 1 LIMIT ?", List.of(number("-1"))))
                .hasMessageContaining("Syntax error");
    }

    private static Parameter number(String text) {
        return new Parameter.Numeral(new BigDecimal(text));
    }

    @Test
    void aTemplateTakesNewValuesOfAnyKind() {
        String text = "SELECT a + ? FROM t WHERE b = ? LIMIT ?";
        Template template = new Template(text);
        for (List<Parameter> values : Lists.cartesianProduct(Collections.nCopies(
                2,
                List.<Parameter>of(
                        new Parameter.Text("x'"),
                        new Parameter.Text("y"),
                        new Parameter.Null(),
                        new Parameter.Numeral(BigDecimal.TEN),
                        new Parameter.Numeral(new BigDecimal("-0.5")))))) {
            List<Parameter> all =
                    List.of(values.get(0), values.get(1), new Parameter.Text(String.valueOf(values.hashCode() & 255)));
            assertThat(template.bind(all)).isEqualTo(SqlText.statement(text, all));
        }
    }
}
