package io.squire.fe.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.state.Catalog;
import io.squire.fe.state.TableName;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TLocation;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SchemaCacheTest {
    private final TableName name = new TableName("c", "d", "t");
    private final TableSnapshot snapshot =
            new TableSnapshot(name, new Catalog(1, "c", Map.of(), 0), new TLocation("/t.lance"), new TDescribeResult());
    private final SchemaCache cache = new SchemaCache();

    @Test
    void aLoadThatBeganBeforeAnInvalidationIsNotKept() {
        cache.load(() -> {
            cache.invalidate(any -> true);
            return snapshot;
        });
        assertThat(cache.find(name)).isEmpty();

        cache.load(() -> snapshot);
        assertThat(cache.find(name)).contains(snapshot);
    }

    @Test
    void aSlowLoadDoesNotReplaceALaterOne() {
        TableSnapshot later =
                new TableSnapshot(name, snapshot.catalog(), new TLocation("/moved.lance"), new TDescribeResult());
        cache.load(() -> {
            cache.load(() -> later);
            return snapshot;
        });
        assertThat(cache.find(name)).contains(later);
    }
}
