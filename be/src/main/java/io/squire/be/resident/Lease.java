package io.squire.be.resident;

import com.google.common.primitives.Longs;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.ResidentCache.Entry;
import io.squire.be.text.Documents;
import io.squire.be.text.TextSettings;
import io.squire.be.train.Metric;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one query has borrowed of the resident data. It stays valid until this is closed, even if it is evicted. Used by one thread at a time. */
public final class Lease implements Closeable {
    /** A table is split over at most so many backends. */
    private static final int MAX_SHARES = 16;

    private final Residents residents;
    private final List<@Nullable Entry[]> borrowed = new ArrayList<>();
    private final IdentityHashMap<CacheRequest, Map<Integer, ResidentColumn>> columns = new IdentityHashMap<>();
    private boolean hasIndex;

    Lease(Residents residents) {
        this.residents = residents;
    }

    /** For a process that keeps nothing resident. */
    public static Lease none() {
        return Residents.none().lease();
    }

    /** Counts a search of a column, and gives the fragments in which it is held. */
    public Map<Integer, ResidentColumn> column(Snapshot snapshot, FieldPath column, Share share) throws IOException {
        CacheRequest request = residents.budget == 0
                ? null
                : CacheRequests.ofColumn(snapshot, column, share).orElse(null);
        if (request == null) {
            return Map.of();
        }
        if (!columns.containsKey(request)) {
            columns.put(
                    request, parts(request, hold(residents.borrow(snapshot, request, hasIndex)), ResidentColumn.class));
        }
        return columns.get(request);
    }

    /** Counts a search of an index. Empty unless every fragment of the share that it covers is held. */
    public Optional<ResidentIndex> index(Snapshot snapshot, IndexEligibility index, FieldPath column, Share share)
            throws IOException {
        CacheRequests.OfIndex wanted = residents.budget == 0
                ? null
                : CacheRequests.ofIndex(snapshot, index, column, share).orElse(null);
        if (wanted == null) {
            return Optional.empty();
        }
        CacheRequest request = wanted.request();
        residents.expect(request.bytes());
        @Nullable Entry[] found = hold(residents.borrow(snapshot, request, false));
        Map<Integer, ResidentColumn> vectors = parts(request, found, ResidentColumn.class);
        Map<Integer, Codes> codes = parts(request, found, Codes.class);
        codes.keySet().retainAll(vectors.keySet());
        vectors.keySet().retainAll(codes.keySet());
        if (request.items().stream()
                .anyMatch(item ->
                        !codes.containsKey(item.fragment()) && index.covered().contains(item.fragment()))) {
            return Optional.empty();
        }
        hasIndex = true;
        return Optional.of(new ResidentIndex(wanted.space(), residents.kernels.best(), vectors, codes));
    }

    /** Over how many backends like this one an index must be split to be held; zero if none will do. */
    public int sharesFor(Snapshot snapshot, IndexEligibility index, FieldPath column) throws IOException {
        List<CacheRequest.Item> items = residents.budget == 0
                ? List.of()
                : CacheRequests.ofIndex(snapshot, index, column, Share.WHOLE)
                        .map(whole -> whole.request().items())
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
    public boolean hasNoCentroidWithin(
            Snapshot snapshot, IndexEligibility index, FieldPath column, float[] key, float distance)
            throws IOException {
        return CacheRequests.ofIndex(snapshot, index, column, Share.WHOLE)
                .filter(found -> !found.space().hasCentroidWithin(key, distance, residents.kernels.best()))
                .isPresent();
    }

    /** Counts a search of a text index, and gives the terms by fragment. None unless every fragment that it covers is held. */
    public Map<Integer, List<Documents>> text(
            Snapshot snapshot, IndexEligibility index, FieldPath column, TextSettings settings) throws IOException {
        CacheRequest request = residents.budget == 0
                ? null
                : CacheRequests.ofText(snapshot, index, column, settings, residents.budget)
                        .orElse(null);
        if (request == null) {
            return Map.of();
        }
        Map<Integer, List<Documents>> terms = new HashMap<>();
        parts(request, hold(residents.borrow(snapshot, request, false)), ResidentText.class)
                .forEach((id, held) -> terms.put(
                        id, held.parts().stream().map(part -> part.in(id)).toList()));
        boolean whole = !terms.isEmpty() && index.covered().stream().allMatch(terms::containsKey);
        hasIndex |= whole;
        return whole ? terms : Map.of();
    }

    /** Loads a vector index now, and returns whether it is held. */
    public boolean warmUp(Snapshot snapshot, IndexEligibility index, FieldPath column, Share share, Runnable check)
            throws IOException {
        Optional<CacheRequests.OfIndex> wanted = CacheRequests.ofIndex(snapshot, index, column, share);
        wanted.ifPresent(found -> residents.expect(found.request().bytes()));
        return wanted.isPresent() && residents.warmUp(snapshot, wanted.get().request(), check);
    }

    /** The same for a text index. */
    public boolean warmUp(
            Snapshot snapshot, IndexEligibility index, FieldPath column, TextSettings settings, Runnable check)
            throws IOException {
        Optional<CacheRequest> request = CacheRequests.ofText(snapshot, index, column, settings, residents.budget);
        return request.isPresent() && residents.warmUp(snapshot, request.get(), check);
    }

    /** For an exact search of about so many rows. */
    public DistanceBound screen(Metric metric, float[] query, long rows) {
        residents.expect(rows * query.length * Float.BYTES);
        return new DistanceBound(residents.kernels.best(), metric, query);
    }

    @Override
    public void close() {
        borrowed.forEach(Residents::release);
        borrowed.clear();
    }

    private @Nullable Entry[] hold(@Nullable Entry[] parts) {
        borrowed.add(parts);
        return parts;
    }

    private static <T> Map<Integer, T> parts(CacheRequest request, @Nullable Entry[] found, Class<T> kind) {
        Map<Integer, T> parts = new HashMap<>();
        for (int i = 0; i < found.length; i++) {
            Entry entry = found[i];
            if (entry != null && kind.isInstance(entry.part.content())) {
                parts.put(request.items().get(i).fragment(), kind.cast(entry.part.content()));
            }
        }
        return parts;
    }
}
