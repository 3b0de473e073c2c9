package io.squire.fe.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QueryWarmUpTest {
    @Test
    void itsStatementParsesAndItsPageIsRead() {
        assertThat(QueryWarmUp.run()).isEqualTo("0.25");
    }
}
