package io.squire.fe.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyntaxHintsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT * FROM t WHERE to_tsvector(body) @@ to_tsquery('hush')       | full_text_search(
            SELECT * FROM t ORDER BY v <-> '[1, 2]'::vector LIMIT 1             | needs no cast
            REINDEX INDEX i                                                     | BUILD INDEX name ON t
            ANALYZE TABLE t                                                     | OPTIMIZE t
            CREATE EXTENSION vector                                             | CREATE INDEX ON t
            CREATE FULLTEXT INDEX i ON t (body)                                 | USING INVERTED
            CREATE VECTOR INDEX i ON t (v)                                      | USING ANN
            CREATE UNIQUE INDEX i ON t (id)                                     | USING BTREE
            CREATE INDEX CONCURRENTLY i ON t (id)                               | leave the word out
            ALTER TABLE c.d.t CREATE INDEX i USING btree (id)                   | CREATE INDEX name ON t
            SET hnsw.ef_search = 100                                            | "nprobes"
            """)
    void aHabitGetsTheStatementToType(String typed, String advice) {
        assertThatThrownBy(() -> SqlText.statement(typed))
                .hasMessageContaining(advice)
                .hasMessageNotContaining("expected")
                .hasMessageNotContaining("hush");
    }

    @Test
    void pgvectorsIndexIsOneOfOurs() {
        assertThat(SqlText.statement("CREATE INDEX ON t USING ivfflat (v vector_cosine_ops) WITH (lists = 4)"))
                .isEqualTo(
                        SqlText.statement(
                                "CREATE INDEX v_idx ON t (v) USING ivfflat PROPERTIES ('metric'='cosine', 'num_partitions'='4')"));
    }
}
