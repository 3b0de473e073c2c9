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

class ShelfTest {
    private final AtomicLong millis = new AtomicLong();
    private final Shelf shelf = new Shelf(100, () -> Instant.ofEpochMilli(millis.get()));
    private final List<String> freed = new ArrayList<>();

    @Test
    void onlyAMuchHotterTableTakesAnothersRoom() {
        assertThat(load(wish("a", "a1"), 10, 60)).isTrue();
        assertThat(load(wish("b", "b1"), 15, 60)).isFalse();
        assertThat(load(wish("c", "c1"), 1, 40)).isTrue();
        assertThat(load(wish("b", "b1"), 10, 60)).isTrue();
        assertThat(freed).containsExactly("b1", "c1", "a1");
        millis.set(Duration.ofHours(1).toMillis());
        assertThat(load(wish("a", "a1"), 1, 60)).isTrue();
        assertThat(shelf.bytes().keySet()).extracting(Wish.Subject::uri).containsExactly("a");
    }

    @Test
    void aPartThatIsEvictedInMidSearchIsFreedAfterIt() {
        load(wish("a", "a1"), 1, 10);
        Shelf.Kept[] borrowed = shelf.borrow(wish("a", "a1"));
        shelf.evict(subject -> true);
        assertThat(shelf.borrow(wish("a", "a1"))).containsOnlyNulls();
        assertThat(freed).isEmpty();
        Residents.release(borrowed);
        assertThat(freed).containsExactly("a1");
    }

    @Test
    void thePartsOfVersionsGoneByMakeWay() {
        load(wish("a", "old"), 1, 60);
        assertThat(load(wish("a", "new"), 1, 60)).isTrue();
        load(wish("a", "newer"), 1, 10);
        load(wish("idle", "kept"), 1, 10);
        for (int second = 1; second < 30; second++) {
            millis.set(1000L * second);
            shelf.note(wish("a", "newer"), 1);
            Residents.release(shelf.borrow(wish("a", "newer")));
        }
        assertThat(freed).containsExactly("old", "new");
    }

    @CanIgnoreReturnValue
    private boolean load(Wish wish, int searches, long bytes) {
        String key = wish.items().get(0).key();
        shelf.note(wish, searches);
        Optional<Shelf.Kept> kept = shelf.put(wish, key, new Part() {
            @Override
            public long bytes() {
                return bytes;
            }

            @Override
            public void close() {
                freed.add(key);
            }
        });
        kept.ifPresent(Shelf.Kept::release);
        return kept.isPresent();
    }

    private static Wish wish(String table, String key) {
        return new Wish(new Wish.Subject(table, "v", "i"), 1, List.of(new Wish.Item(key, 0, 1, null)));
    }
}
