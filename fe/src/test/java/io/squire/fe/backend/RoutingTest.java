package io.squire.fe.backend;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.thrift.TResidentIndex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RoutingTest {
    private final List<BackendStatus> backends = List.of(backend("a", false), backend("b", true), backend("c", false));

    @Test
    void theHolderTakesATablesSearchesUntilItsCoresAreBusy() {
        assertThat(first(Map.of("b", 1))).isEqualTo("b");
        assertThat(first(Map.of("b", 2, "a", 2))).isEqualTo("c");
        assertThat(first(Map.of("a", 3, "b", 3, "c", 2))).isEqualTo("b");
    }

    @Test
    void aLaterPageGoesWhereTheFirstDidEvenIfThatBackendIsBusy() {
        assertThat(Routing.forSearch(backends, "/t", Optional.of("c"), address -> address.equals("c") ? 9 : 0))
                .extracting(BackendStatus::address)
                .containsExactly("c", "b", "a");
    }

    private String first(Map<String, Integer> calls) {
        return Routing.forSearch(backends, "/t", Optional.empty(), address -> calls.getOrDefault(address, 0))
                .get(0)
                .address();
    }

    private static BackendStatus backend(String address, boolean holds) {
        return new BackendStatus(
                address,
                true,
                1,
                "",
                1,
                "",
                Map.of(),
                new BackendLoad(
                        false,
                        Set.of(),
                        Map.of("cores", 2L),
                        holds ? List.of(new TResidentIndex("/t", "i", 1)) : List.of(),
                        List.of()));
    }
}
