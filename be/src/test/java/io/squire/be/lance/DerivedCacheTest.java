package io.squire.be.lance;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DerivedCacheTest {
    private final DerivedCache cache = new DerivedCache(1 << 20);

    private record OfVersion(String table, int version) implements DerivedCache.Key<String> {
        @Override
        public Object subject() {
            return table;
        }
    }

    @Test
    void aValueReplacesThatOfAnotherVersionOfItsSubjectOnly() {
        cache.put(new OfVersion("a", 1), "a1", 0);
        cache.put(new OfVersion("b", 1), "b1", 0);
        assertThat(cache.find(new OfVersion("a", 2))).isEmpty();

        assertThat(cache.merge(new OfVersion("a", 2), "a2", String::concat, String::length))
                .isEqualTo("a2");

        assertThat(cache.find(new OfVersion("a", 1))).isEmpty();
        assertThat(cache.find(new OfVersion("a", 2))).contains("a2");
        assertThat(cache.find(new OfVersion("b", 1))).contains("b1");
    }
}
