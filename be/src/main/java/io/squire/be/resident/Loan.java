package io.squire.be.resident;

import com.google.common.primitives.Longs;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.guard.Flights;
import io.squire.be.resident.Shelf.Kept;
import io.squire.be.text.Documents;
import io.squire.be.text.TextSettings;
import io.squire.be.train.Measure;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one query has borrowed of the resident data. It stays valid until this is closed, even if it is evicted. Used by one thread at a time. */
public final class Loan implements Closeable {
    /** A table is split over at most so many backends. */
    private static final int MAX_SHARES = 16;

    private final Residents residents;
    private final List<@Nullable Kept[]> borrowed = new ArrayList<>();
    private final IdentityHashMap<Wish, Map<Integer, HeldColumn>> columns = new IdentityHashMap<>();
    private boolean hasIndex;

    Loan(Residents residents) {
        this.residents = residents;
    }

    /** For a process that keeps nothing resident. */
    public static Loan none() {
        return new Residents(0, 0, InstantSource.fixed(Instant.EPOCH), Flights.none()).loan();
    }

    /** Counts a search of a column, and gives the fragments in which it is held. */
    public Map<Integer, HeldColumn> column(Snapshot snapshot, FieldPath column, Share share) throws IOException {
        Wish wish = residents.budget == 0
                ? null
                : Wishes.ofColumn(snapshot, column, share).orElse(null);
        if (wish == null) {
            return Map.of();
        }
        if (!columns.containsKey(wish)) {
            columns.put(wish, parts(wish, hold(residents.borrow(snapshot, wish, hasIndex)), HeldColumn.class));
        }
        return columns.get(wish);
    }

    /** Counts a search of an index. Empty unless every fragment of the share that it covers is held. */
    public Optional<HeldIndex> index(Snapshot snapshot, Trust index, FieldPath column, Share share) throws IOException {
        Wishes.OfIndex wanted = residents.budget == 0
                ? null
                : Wishes.ofIndex(snapshot, index, column, share).orElse(null);
        if (wanted == null) {
            return Optional.empty();
        }
        Wish wish = wanted.wish();
        residents.expect(wish.bytes());
        @Nullable Kept[] found = hold(residents.borrow(snapshot, wish, false));
        Map<Integer, HeldColumn> vectors = parts(wish, found, HeldColumn.class);
        Map<Integer, Codes> codes = parts(wish, found, Codes.class);
        codes.keySet().retainAll(vectors.keySet());
        vectors.keySet().retainAll(codes.keySet());
        if (wish.items().stream()
                .anyMatch(item ->
                        !codes.containsKey(item.fragment()) && index.covered().contains(item.fragment()))) {
            return Optional.empty();
        }
        hasIndex = true;
        return Optional.of(new HeldIndex(wanted.space(), residents.arithmetics.best(), vectors, codes));
    }

    /** Over how many backends like this one an index must be split to be held; zero if none will do. */
    public int sharesFor(Snapshot snapshot, Trust index, FieldPath column) throws IOException {
        List<Wish.Item> items = residents.budget == 0
                ? List.of()
                : Wishes.ofIndex(snapshot, index, column, Share.WHOLE)
                        .map(whole -> whole.wish().items())
                        .orElse(List.of());
        for (int count = 1; count <= MAX_SHARES && !items.isEmpty(); count++) {
            long[] bytes = new long[count];
            items.forEach(item -> bytes[item.fragment() % bytes.length] += item.bytes());
            if (Longs.max(bytes) <= residents.budget) {
                return count;
            }
        }
        return 0;
    }

    /** The distance is as a search reports it. The index need not be held. False if its centroids cannot be read. */
    public boolean hasNoCentroidWithin(Snapshot snapshot, Trust index, FieldPath column, float[] key, float distance)
            throws IOException {
        return Wishes.ofIndex(snapshot, index, column, Share.WHOLE)
                .filter(found -> !found.space().hasCentroidWithin(key, distance, residents.arithmetics.best()))
                .isPresent();
    }

    /** Counts a search of a text index, and gives the terms by fragment. None unless every fragment that it covers is held. */
    public Map<Integer, List<Documents>> text(Snapshot snapshot, Trust index, FieldPath column, TextSettings settings)
            throws IOException {
        Wish wish = residents.budget == 0
                ? null
                : Wishes.ofText(snapshot, index, column, settings, residents.budget)
                        .orElse(null);
        if (wish == null) {
            return Map.of();
        }
        Map<Integer, List<Documents>> terms = new HashMap<>();
        parts(wish, hold(residents.borrow(snapshot, wish, false)), HeldText.class)
                .forEach((id, held) -> terms.put(
                        id, held.parts().stream().map(part -> part.in(id)).toList()));
        boolean whole = !terms.isEmpty() && index.covered().stream().allMatch(terms::containsKey);
        hasIndex |= whole;
        return whole ? terms : Map.of();
    }

    /** Loads a vector index now, and returns whether it is held. */
    public boolean warmUp(Snapshot snapshot, Trust index, FieldPath column, Share share, Runnable check)
            throws IOException {
        Optional<Wishes.OfIndex> wanted = Wishes.ofIndex(snapshot, index, column, share);
        wanted.ifPresent(found -> residents.expect(found.wish().bytes()));
        return wanted.isPresent() && residents.warmUp(snapshot, wanted.get().wish(), check);
    }

    /** The same for a text index. */
    public boolean warmUp(Snapshot snapshot, Trust index, FieldPath column, TextSettings settings, Runnable check)
            throws IOException {
        Optional<Wish> wish = Wishes.ofText(snapshot, index, column, settings, residents.budget);
        return wish.isPresent() && residents.warmUp(snapshot, wish.get(), check);
    }

    /** For an exact search of about so many rows. */
    public Screen screen(Measure measure, float[] query, long rows) {
        residents.expect(rows * query.length * Float.BYTES);
        return new Screen(residents.arithmetics.best(), measure, query);
    }

    @Override
    public void close() {
        borrowed.forEach(Residents::release);
        borrowed.clear();
    }

    private @Nullable Kept[] hold(@Nullable Kept[] parts) {
        borrowed.add(parts);
        return parts;
    }

    private static <T> Map<Integer, T> parts(Wish wish, @Nullable Kept[] found, Class<T> kind) {
        Map<Integer, T> parts = new HashMap<>();
        for (int i = 0; i < found.length; i++) {
            Kept kept = found[i];
            if (kept != null && kind.isInstance(kept.part)) {
                parts.put(wish.items().get(i).fragment(), kind.cast(kept.part));
            }
        }
        return parts;
    }
}
