package io.squire.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @Test
    void terminatorsInQuotesAndCommentsAreText() {
        Script script = Script.of("""
                ------ don't; stop
                SELECT 'a;''\\';', "b;", `c\\`; # it's; over
                /* two;
                lines */ SELECT 1--1 /*;*/ + 2\\G ;;
                SHOW TABLES -- last""");
        assertThat(script.entries())
                .containsExactly(
                        new Script.Entry("SELECT 'a;''\\';', \"b;\", `c\\`", 2, false),
                        new Script.Entry("SELECT 1--1       + 2", 4, true),
                        new Script.Entry("SHOW TABLES", 5, false));
        assertThat(script.finished()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", "\r"})
    void lineEndsAndAByteOrderMarkChangeNothing(String lineEnd) {
        String clean = "-- title\nSELECT\n  1;\n\nSELECT 2;\n";
        assertThat(Script.of("\uFEFF" + clean.replace("\n", lineEnd))).isEqualTo(Script.of(clean));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT ';", "SELECT 1; /* open;", "SELECT 1 -- ;"})
    void whatIsLeftOpenWaitsForMore(String text) {
        assertThat(Script.of(text).finished()).isFalse();
    }
}
