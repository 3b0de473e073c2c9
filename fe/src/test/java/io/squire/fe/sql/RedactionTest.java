package io.squire.fe.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactionTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
        SELECT a,  b FROM t /* hush */ WHERE a = 'hush' AND b IN (7, -7, 7.5) LIMIT 5 => SELECT a, b FROM t WHERE a = ? AND b IN (?, ...) LIMIT 5
        SELECT 1 FROM t WHERE ('hush' = a) OR b = x'00ff' -- hush => SELECT ? FROM t WHERE (? = a) OR b = ?
        SELECT /*! 'hush' */ + _binary'hush' 'hush' => SELECT ? + ?
        CREATE USER u IDENTIFIED BY 'hush' => CREATE USER u IDENTIFIED BY ?
        SET @p = "hush" => SET @p = ?
        ALTER CATALOG c SET PROPERTIES ('s3.secret_key'='hush', b=7) => ALTER CATALOG c SET PROPERTIES ('s3.secret_key'=?, b=?)
        INSERT INTO t (a) VALUES (NULL), ('hush') => INSERT INTO t (a) VALUES ...
        UPDATE t SET a = TRUE, b = 7 => UPDATE t SET a = ?, b = ?
        SELECT id FROM full_text_search("table"="t", "query"="hush", "top_k"=3, "filter"="a = 'hush'") WHERE ('top_k'='hush') => SELECT id FROM full_text_search("table"="t", "query"=?, "top_k"=3, "filter"="a = ?") WHERE (?=?)
        SELECT id FROM vector_search("filter"="a = 'hush") => SELECT id FROM vector_search("filter"=?)
        """)
    void valuesAndCommentsAreLeftOut(String sql, String kept) {
        assertThat(new Template(sql).redacted()).isEqualTo(kept);
    }

    @Test
    void aStatementThatDoesNotParseKeepsOnlyItsFirstKeywords() {
        assertThat(Redaction.ofUnparsed("create user u IDENTIFIED BY hush")).isEqualTo("CREATE USER ... (not parsed)");
        assertThat(Redaction.ofUnparsed("hush")).isEqualTo("... (not parsed)");
    }

    @Test
    void aLongStatementIsCut() {
        assertThat(new Template("SELECT " + "a, ".repeat(1000) + "b").redacted())
                .hasSize(1000)
                .endsWith("...");
    }
}
