package io.squire.be.commit;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.at;
import static io.squire.be.testing.Client.deadline;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Outside;
import io.squire.be.testing.Tables;
import io.squire.common.LanceErrorCode;
import io.squire.thrift.TLanceIndexDiscardRequest;
import io.squire.thrift.TLanceIndexDiscardResult;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiscardTest extends BackendTestBase {
    @Test
    void onlyTheNamedSegmentsThatNoVersionHoldsAreDeleted() throws IOException {
        Tables.items(table, 100);
        String dropped = stage("dropped", true);
        be.commit(be.drop(table, "dropped"));
        String live = stage("live", true);
        stage("someone_elses", false);
        Map<String, Long> others = Tables.files(table);
        String ours = stage("ours", false);
        long bytes = Tables.files(table.resolve("_indices/" + ours)).values().stream()
                .mapToLong(Long::longValue)
                .sum();

        TLanceIndexDiscardResult result =
                discard(ours, live, dropped, UUID.randomUUID().toString());

        assertThat(result.getRemoved_bytes()).isEqualTo(Map.of(ours, bytes));
        assertThat(Tables.files(table)).isEqualTo(others);
        assertThat(table.resolve("_indices/" + ours)).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "../data"})
    void aNameThatIsNoUuidIsRefused(String name) throws IOException {
        Tables.items(table, 100);
        stage("i", true);
        Map<String, Long> before = Tables.files(table);

        assertStatus(discard(name).getStatus(), TStatusCode.INVALID_ARGUMENT, "UUID");
        assertThat(Tables.files(table)).isEqualTo(before);
    }

    @Test
    void aRefusedSingleCallLeavesNoFiles() throws IOException {
        Tables.items(table, 100);
        TLanceIndexMutationRequest request = be.create(table, "i", "x", "BTREE");
        Outside.restore(table, 1);

        assertCode(be.mutate(request), LanceErrorCode.COMMIT_CONFLICT);
        assertThat(table.resolve("_indices")).isEmptyDirectory();
    }

    private TLanceIndexDiscardResult discard(String... uuids) {
        return be.call(client ->
                client.lance_index_discard(new TLanceIndexDiscardRequest(at(table), List.of(uuids), deadline())));
    }

    @CanIgnoreReturnValue
    private String stage(String name, boolean commit) {
        String uuid = UUID.randomUUID().toString();
        TLanceIndexMutationRequest staged =
                be.staged(be.create(table, name, "x", "BTREE").setSegment_uuid(uuid));
        if (commit) {
            assertCode(be.mutate(staged), LanceErrorCode.OK);
        }
        return uuid;
    }
}
