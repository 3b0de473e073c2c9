package io.squire.be.resident;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ResidentCacheTest {
    private final AtomicLong millis = new AtomicLong();
    private final ResidentCache cache = new ResidentCache(100, () -> Instant.ofEpochMilli(millis.get()));
    private final List<String> freed = new ArrayList<>();

    @Test
    void onlyAMuchHotterTableTakesAnothersRoom() {
        assertThat(load(request("a", "a1"), 10, 60)).isTrue();
        assertThat(load(request("b", "b1"), 15, 60)).isFalse();
        assertThat(load(request("c", "c1"), 1, 40)).isTrue();
        assertThat(load(request("b", "b1"), 10, 60)).isTrue();
        assertThat(freed).containsExactly("b1", "c1", "a1");
        millis.set(Duration.ofHours(1).toMillis());
        assertThat(load(request("a", "a1"), 1, 60)).isTrue();
        assertThat(cache.bytes().keySet()).extracting(CacheRequest.Subject::uri).containsExactly("a");
    }

    @Test
    void aPartThatIsEvictedInMidSearchIsFreedAfterIt() {
        load(request("a", "a1"), 1, 10);
        ResidentCache.Entry[] borrowed = cache.borrow(request("a", "a1"));
        cache.evict(subject -> true);
        assertThat(cache.borrow(request("a", "a1"))).containsOnlyNulls();
        assertThat(freed).isEmpty();
        Residents.release(borrowed);
        assertThat(freed).containsExactly("a1");
    }

    @Test
    void thePartsOfVersionsGoneByMakeWay() {
        load(request("a", "old"), 1, 60);
        assertThat(load(request("a", "new"), 1, 60)).isTrue();
        load(request("a", "newer"), 1, 10);
        load(request("idle", "kept"), 1, 10);
        for (int second = 1; second < 30; second++) {
            millis.set(1000L * second);
            cache.note(request("a", "newer"), 1);
            Residents.release(cache.borrow(request("a", "newer")));
        }
        assertThat(freed).containsExactly("old", "new");
    }

    @Test
    void searchesOfAnEarlierVersionLeaveTheLatestInPlace() {
        load(request("a", "latest", 2), 1, 60);
        assertThat(load(request("a", "large", 1), 1, 60)).isFalse();
        load(request("a", "earlier", 1), 1, 10);
        for (int second = 1; second < 30; second++) {
            millis.set(1000L * second);
            cache.note(request("a", "earlier", 1), 1);
            Residents.release(cache.borrow(request("a", "earlier", 1)));
        }
        assertThat(freed).containsExactly("large");
    }

    @CanIgnoreReturnValue
    private boolean load(CacheRequest request, int searches, long bytes) {
        String key = request.items().get(0).key();
        cache.note(request, searches);
        Optional<ResidentCache.Entry> entry = cache.put(request, request.items().get(0), new Part() {
            @Override
            public long bytes() {
                return bytes;
            }

            @Override
            public void close() {
                freed.add(key);
            }
        });
        entry.ifPresent(ResidentCache.Entry::release);
        return entry.isPresent();
    }

    private static CacheRequest request(String table, String key) {
        return request(table, key, 0);
    }

    private static CacheRequest request(String table, String key, long committedNs) {
        return new CacheRequest(
                new CacheRequest.Subject(table, "v", CacheRequest.Use.VECTOR_SEARCH, "i"),
                committedNs,
                List.of(new CacheRequest.Item(
                        key, FragmentGroup.of(new int[] {0}, id -> 1), List.of(), 1, null, null, null)),
                later -> Optional.empty());
    }
}
