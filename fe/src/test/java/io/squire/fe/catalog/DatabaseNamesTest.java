package io.squire.fe.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.state.Catalog;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class DatabaseNamesTest {
    private static final Catalog PLAIN = new Catalog(1, "c", Map.of("lance.namespace.root_database", "a"), 0);

    @Property(seed = "1")
    void everyNamespaceHasOneNameThatLeadsBackToIt(
            @ForAll @Size(max = 3) List<@Chars({'a', 'b', '.', '\\'}) @StringLength(min = 1, max = 3) String> levels) {
        assertThat(DatabaseNames.levels(PLAIN, DatabaseNames.name(PLAIN, levels).orElseThrow()))
                .contains(levels);
    }

    @Test
    void aParentHidesTheRest() {
        Catalog scoped = new Catalog(1, "c", Map.of("lance.namespace.parent", "x$y"), 0);

        assertThat(DatabaseNames.name(scoped, List.of("x", "y"))).contains("default");
        assertThat(DatabaseNames.name(scoped, List.of("x", "y", "default"))).contains("\\default");
        assertThat(DatabaseNames.name(scoped, List.of("x", "y", "p.q", "r"))).contains("p\\.q.r");
        assertThat(DatabaseNames.name(scoped, List.of("x", "z"))).isEmpty();
        assertThat(DatabaseNames.levels(scoped, "..")).isEmpty();
    }
}
