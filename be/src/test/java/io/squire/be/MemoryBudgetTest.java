package io.squire.be;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.be.exec.MemoryPool;
import io.squire.be.exec.QueryContext;
import io.squire.be.resident.Lease;
import io.squire.common.config.Config;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryBudgetTest {
    @ParameterizedTest
    @ValueSource(strings = {"2G", "3G", "4G", "7G", "16G", "512G"})
    void whatCannotBeEvictedFitsTheLimit(String limit) {
        MemoryBudget budget = MemoryBudget.of(Config.of(BeConfig.KEYS, Map.of("memory_limit", limit)));

        assertThat(budget.heap() + budget.engine() + budget.scans() + budget.workers() * budget.worker())
                .isLessThanOrEqualTo(budget.total());
        assertThat(budget.scans()).isGreaterThanOrEqualTo(budget.scan());
    }

    @Test
    void aQueryGetsMemoryOnceAnotherHasGivenItBack() {
        MemoryPool pool = MemoryPool.of(60, 100);
        QueryContext first =
                new QueryContext(InstantSource.system(), Long.MAX_VALUE, pool, Lease.none(), Optional.empty());
        QueryContext second =
                new QueryContext(InstantSource.system(), Long.MAX_VALUE, pool, Lease.none(), Optional.empty());
        first.reserve(60);

        assertThatThrownBy(() -> second.reserve(60)).hasMessageContaining("try again later");

        first.close();
        second.reserve(60);
        assertThat(pool.free()).hasValue(40);
    }
}
