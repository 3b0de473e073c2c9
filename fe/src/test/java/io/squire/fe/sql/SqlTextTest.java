package io.squire.fe.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.base.Splitter;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTextTest {
    @Test
    void nestedRowsOfValuesCannotMultiplyWithoutBound() {
        String condition = "a";
        for (int level = 0; level < 8; level++) {
            condition = "(" + condition + ", b) IN (" + "(1, 2), ".repeat(9) + "(1, 2))";
        }
        String statement = "SELECT " + condition;

        assertThatThrownBy(() -> SqlText.statement(statement)).hasMessageContaining("too many or too long");
    }

    @Test
    void indexDdlKeepsWhatWasTypedForAdmissionToJudge() {
        assertThat(SqlText.statement("""
                /* a; b */ create or replace INDEX `My``Index` on c.`a.b`.t (meta.`In ner`, index) -- why
                  using Whatever properties ('K' = "v", n = -4, "K" = true,) comment 'dropped' # too
                ;"""))
                .isEqualTo(new Statement.CreateIndex(
                        "My`Index",
                        Name.of("c", "a.b", "t"),
                        List.of(Name.of("meta", "In ner"), Name.of("index")),
                        Optional.of("Whatever"),
                        List.of(new Property("K", "v"), new Property("n", "-4"), new Property("K", "true")),
                        true,
                        false));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"default", "key", "date", "version", "table", "comment", "2024_sales", "größe", "a$b", "offset"})
    void fewWordsAreReserved(String word) {
        assertThat(SqlText.statement("SELECT %1$s FROM %1$s.%1$s WHERE %1$s = 1".formatted(word)))
                .isEqualTo(SqlText.statement("SELECT `%1$s` FROM `%1$s`.`%1$s` WHERE `%1$s` = 1".formatted(word)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a OR b AND NOT c = 1     | a OR (b AND (NOT (c = 1)))
            a + b * c - d            | (a + (b * c)) - d
            a NOT BETWEEN 1 AND 2 AND b | (NOT (a BETWEEN 1 AND 2)) AND b
            a & b << c + d MOD e ^ f | a & (b << (c + (d % (e ^ f))))
            a OR b XOR c AND d       | a OR (b XOR (c AND d))
            a--1                     | a - (-1)
            a <> 'it''s'             | a != "it\\'s"
            a IS NOT NULL            | NOT NOT NOT a IS NULL
            """)
    void operatorsBindAsInMysql(String plain, String spelledOut) {
        assertThat(SqlText.expression(plain)).isEqualTo(SqlText.expression(spelledOut));
    }

    @Test
    void escapesAreThoseOfMysql() {
        assertThat(SqlText.expression("'\\0\\b\\n\\r\\t\\Z\\\\\\q\\%\\_\"\"'"))
                .isEqualTo(new Expression.Text("\0\b\n\r\t\u001a\\q\\%\\_\"\""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SHOW LANCE INDEX JOBZ          | line 1, column 18: expected JOB or JOBS, but found 'JOBZ'; did you mean 'JOB'?
            SELEKT 1                       | a statement such as SELECT, SHOW or CREATE INDEX, but found 'SELEKT'; did you mean 'SELECT'?
            CREATE INDEX i t (x)           | column 16: expected ON, but found 't'
            CREATE INDEX i ON t (x) USING  | expected a name, but found the end
            SELECT a FROM t WHERE          | expected an expression, but found the end
            DESC order                     | in backticks
            SELECT 'abc                    | column 8: this ' is never closed
            SELECT 1 /* x                  | this comment is never closed
            SELECT 1; SELECT 2             | one statement at a time
            KILL 99999999999999999999      | the number is larger
            SELECT 1e999999999             | at most 400 digits
            SELECT * FROM t@label(x)       | tag or branch
            CREATE OR REPLACE INDEX IF NOT EXISTS i ON t (x) | exclude each other
            ALTER TABLE t ADD INDEX i (x) USING BTREE | use CREATE INDEX
            ALTER TABLE t DROP INDEX i     | DROP INDEX name ON table
            SELECT a FROM t LEFT JOIN u    | needs ON or USING
            SELECT a FROM (SELECT 1)       | expected AS or a name
            SELECT CASE WHEN a THEN b      | END
            SELECT cast(a)                 | CAST(value AS type)
            SELECT sum(a FROM b)           | only EXTRACT, SUBSTRING and TRIM
            SELECT a LIKE b ESCAPE '!'     | a quoted pattern
            LOAD DATA INFILE x             | LanceDB client
            INSERT INTO t VALUES (1) ON x  | REPLACE INTO
            """)
    void aRefusalSaysWhereAndWhatToDo(String sql, String message) {
        assertThat(refusal(sql))
                .hasMessageContaining(message)
                .extracting(SqlException::code)
                .isEqualTo(ErrorCode.GENERIC);
    }

    @Test
    void theProbeOfTheMysqlShellGetsMysqlsNumber() {
        assertThat(refusal("select $$").code()).isEqualTo(ErrorCode.PARSE_ERROR);
    }

    @Test
    void aSyntaxErrorQuotesNoString() {
        assertThat(refusal("CREATE CATALOG c PROPERTIES (\n'key' 'hunter2')"))
                .hasMessageContaining("line 2, column 7: expected '='")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void sizeAndDepthAreBounded() {
        int limit = SqlText.MAX_NESTING;
        assertThat(SqlText.expression("(".repeat(limit) + "TRUE" + ")".repeat(limit)))
                .isEqualTo(new Expression.Bool(true));
        assertThat(refusal("SELECT " + "(".repeat(50_000))).hasMessageContaining("limit of " + limit);
        assertThat(refusal("SELECT " + "[".repeat(50_000))).hasMessageContaining("limit of " + limit);
        // Here END is a column, and closes nothing.
        assertThat(refusal("SELECT " + "CASE WHEN end THEN ".repeat(5000))).hasMessageContaining("limit of " + limit);
        assertThat(SqlText.expression("f(" + "CASE WHEN end THEN end END, ".repeat(100) + "1)"))
                .isInstanceOf(Expression.Call.class);
        assertThat(refusal("SELECT a" + "[1]".repeat(5000))).hasMessageContaining("subscripts");
        assertThat(refusal("SELECT 1 FROM t" + ", t".repeat(5000))).hasMessageContaining("joins");
        assertThat(refusal("SELECT 1" + " UNION SELECT 1".repeat(300))).hasMessageContaining("combined");
        assertThat(refusal("SELECT 1" + "+1".repeat(5000))).hasMessageContaining("arithmetic operators");
        assertThat(refusal("SELECT 1" + ",1".repeat(SqlText.MAX_TOKENS))).hasMessageContaining("tokens");
        assertThat(refusal("SELECT *" + ",*".repeat(1024))).hasMessageContaining("1024 entries");
        assertThat(refusal(" ".repeat(SqlText.MAX_CHARS + 1))).hasMessageContaining("characters");
        assertThat(SqlText.expression("NOT ".repeat(20_001) + "- ".repeat(20_000) + "a"))
                .isEqualTo(SqlText.expression("NOT a"));
    }

    @Test
    void damagedStatementsAreParsedOrRefusedAndNeverCrash() {
        List<String> words = Splitter.on(' ')
                .splitToList(
                        "SELECT a . * , count ( * ) AS n FROM t @ tag ( x ) FOR VERSION AS OF 1 WHERE NOT a"
                                + " IN ( 1 , 'x' ) ORDER BY 1 DESC LIMIT 1 , 2 ; SET @@ session . x = ON SHOW KEYS CREATE INDEX ` ' \\ -- $ 😀");
        List<String> seeds = List.of(
                "SELECT a , count ( * ) FROM t @ tag ( x ) WHERE NOT a IN ( 1 , 'x' ) ORDER BY 1 DESC LIMIT 1 , 2",
                "SET @@ session . x = ON , NAMES utf8",
                "CREATE INDEX i ON t ( a . b ) USING x PROPERTIES ( a = 1 )",
                "SHOW KEYS FROM t IN d");
        Random random = new Random(11);
        int parsed = 0;
        for (int i = 0; i < 3000; i++) {
            List<String> tokens = new ArrayList<>(Splitter.on(' ').splitToList(seeds.get(i % seeds.size())));
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                tokens.set(
                        random.nextInt(tokens.size()),
                        random.nextInt(4) == 0 ? "" : words.get(random.nextInt(words.size())));
            }
            try {
                SqlText.statement(String.join(" ", tokens));
                parsed++;
            } catch (SqlException e) {
                assertThat(e).hasMessageNotContaining("expected ,");
            }
        }
        assertThat(parsed).isBetween(100, 2000);
    }

    private static SqlException refusal(String sql) {
        return assertThrows(SqlException.class, () -> SqlText.statement(sql));
    }
}
