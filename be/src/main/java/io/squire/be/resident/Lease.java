package io.squire.be.resident;

import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Longs;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.ResidentCache.Entry;
import io.squire.be.text.TextSettings;
import io.squire.be.train.Metric;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What one query has borrowed of the resident data. It stays valid until this is closed, even if it is evicted. Used by one thread at a time. */
public final class Lease implements Closeable {
    /** A table is split over at most so many backends. */
    private static final int MAX_SHARES = 16;

    private final Residents residents;
    private final List<@Nullable Entry[]> borrowed = new ArrayList<>();
    private final IdentityHashMap<CacheRequest, Map<Integer, ResidentColumn>> columns = new IdentityHashMap<>();
    // A join searches once for each of its rows, and must not borrow the same parts each time.
    private final Map<Loan, ResidentIndex> indexes = new HashMap<>();
    private final Map<Loan, List<Held<ResidentText>>> texts = new HashMap<>();
    private boolean hasIndex;

    private record Loan(Snapshot snapshot, FieldPath column, String index, Object variant) {}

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

    /** Counts a filter on a scalar column, and gives the fragments in which it is held. */
    public Map<Integer, SortedColumn> sorted(Snapshot snapshot, FieldPath column) throws IOException {
        CacheRequest request = residents.budget == 0
                ? null
                : CacheRequests.ofFilter(snapshot, column).orElse(null);
        if (request == null) {
            return Map.of();
        }
        @Nullable Entry[] found = hold(residents.borrow(snapshot, request, hasIndex));
        Map<Integer, RowOrder> orders = parts(request, found, RowOrder.class);
        Map<Integer, SortedColumn> sorted = new HashMap<>();
        parts(request, found, ResidentColumn.class)
                .forEach((id, values) -> Optional.ofNullable(orders.get(id))
                        .ifPresent(order -> sorted.put(id, new SortedColumn(values, order))));
        return sorted;
    }

    /** Counts a search of an index. Empty unless every fragment of the share that it covers is held. */
    public Optional<ResidentIndex> index(Snapshot snapshot, IndexEligibility index, FieldPath column, Share share)
            throws IOException {
        return Optional.ofNullable(once(
                indexes,
                new Loan(snapshot, column, index.name(), share),
                () -> borrowIndex(snapshot, index, column, share)));
    }

    /** Keeps what a loan has found. One that has found too little is given back, and tried anew the next time. */
    private <T> @Nullable T once(Map<Loan, T> loans, Loan loan, DerivedCache.Work<Optional<T>> borrow)
            throws IOException {
        if (!loans.containsKey(loan)) {
            int before = borrowed.size();
            Optional<T> found = borrow.run();
            if (found.isPresent()) {
                loans.put(loan, found.get());
            } else {
                List<@Nullable Entry[]> unused = borrowed.subList(before, borrowed.size());
                unused.forEach(Residents::release);
                unused.clear();
            }
        }
        return loans.get(loan);
    }

    private Optional<ResidentIndex> borrowIndex(
            Snapshot snapshot, IndexEligibility index, FieldPath column, Share share) throws IOException {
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
        List<Held<Codes>> codes = groups(request, found, Codes.class);
        if (Arrays.asList(found).contains(null)) {
            codes = codes.stream()
                    .map(held -> new Held<>(
                            held.part(),
                            held.group()
                                    .as(member ->
                                            vectors.containsKey(held.group().id(member))
                                                    ? held.group().id(member)
                                                    : FragmentGroup.GONE)))
                    .toList();
            RoaringBitmap encoded = Held.fragments(codes);
            vectors.keySet().removeIf(id -> !encoded.contains(id));
            if (index.covered().stream().anyMatch(id -> share.holds(id) && !encoded.contains(id))) {
                return Optional.empty();
            }
        }
        hasIndex = true;
        return Optional.of(
                new ResidentIndex(request.subject(), wanted.space(), residents.kernels.best(), vectors, codes));
    }

    /** How many partitions real searches of an index have been found to need; zero if that is not known. */
    public int measuredProbes(ResidentIndex index) {
        return residents.recalls.sample(index.subject, index.space.identity).probes();
    }

    /**
     * Has a search repeated in the background, if it is the turn of one.
     *
     * @param settingsProbes those of the index's own settings
     * @param depths gives, for each true neighbour, the probes that it takes to find it. It may read what is lent now
     */
    public void sampleRecall(
            ResidentIndex index, int settingsProbes, double target, Supplier<ImmutableIntArray> depths) {
        if (residents.recalls.claimTurn()) {
            Lease copy = new Lease(residents);
            for (@Nullable Entry[] parts : borrowed) {
                Stream.of(parts).filter(Objects::nonNull).forEach(Entry::retain);
                copy.borrowed.add(parts);
            }
            residents.recalls.measure(
                    index.subject,
                    index.space.identity,
                    copy,
                    sample -> sample.with(depths.get(), settingsProbes, target));
        }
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
            for (CacheRequest.Item item : items) {
                for (int member = 0; member < item.group().size(); member++) {
                    bytes[item.group().id(member) % count] +=
                            item.bytes() / item.group().size();
                }
            }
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

    /** Counts a search of a column's texts, and gives their terms. None unless every fragment that the index covers is held. */
    public List<Held<ResidentText>> text(
            Snapshot snapshot, Optional<IndexEligibility> index, FieldPath column, TextSettings settings)
            throws IOException {
        Loan loan = new Loan(snapshot, column, index.map(IndexEligibility::name).orElse(""), settings);
        return Objects.requireNonNullElse(
                once(
                        texts,
                        loan,
                        () -> Optional.of(borrowText(snapshot, index, column, settings))
                                .filter(terms -> !terms.isEmpty())),
                List.of());
    }

    private List<Held<ResidentText>> borrowText(
            Snapshot snapshot, Optional<IndexEligibility> index, FieldPath column, TextSettings settings)
            throws IOException {
        CacheRequest request = residents.budget == 0
                ? null
                : CacheRequests.ofText(snapshot, index, column, settings).orElse(null);
        if (request == null) {
            return List.of();
        }
        @Nullable Entry[] found = hold(residents.borrow(snapshot, request, false));
        List<Held<ResidentText>> terms = groups(request, found, ResidentText.class);
        if (Arrays.asList(found).contains(null)
                && index.isPresent()
                && !Held.fragments(terms).contains(index.get().covered())) {
            return List.of();
        }
        hasIndex |= !terms.isEmpty();
        return terms;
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
        Optional<CacheRequest> request = CacheRequests.ofText(snapshot, Optional.of(index), column, settings);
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
        indexes.clear();
        texts.clear();
    }

    private @Nullable Entry[] hold(@Nullable Entry[] parts) {
        borrowed.add(parts);
        return parts;
    }

    /** While a new group is being built, the parts of its members' earlier groups answer for them. */
    private <T> List<Held<T>> groups(CacheRequest request, @Nullable Entry[] found, Class<T> kind) {
        List<Held<T>> groups = new ArrayList<>();
        Map<String, Integer> missing = new HashMap<>();
        for (int i = 0; i < found.length; i++) {
            CacheRequest.Item item = request.items().get(i);
            Entry entry = found[i];
            if (entry == null) {
                for (int member = 0; member < item.members().size(); member++) {
                    missing.put(item.members().get(member), item.group().id(member));
                }
            } else if (!item.members().isEmpty()) {
                groups.add(new Held<>(kind.cast(entry.part.content()), item.group()));
            }
        }
        if (!missing.isEmpty()) {
            Entry[] earlier = residents.borrowWith(request, missing.keySet());
            borrowed.add(earlier);
            for (Entry entry : earlier) {
                FragmentGroup group = entry.group.as(member ->
                        Objects.requireNonNullElse(missing.remove(entry.members.get(member)), FragmentGroup.GONE));
                if (group.fragments().findAny().isPresent()) {
                    groups.add(new Held<>(kind.cast(entry.part.content()), group));
                }
            }
        }
        return groups;
    }

    private static <T> Map<Integer, T> parts(CacheRequest request, @Nullable Entry[] found, Class<T> kind) {
        Map<Integer, T> parts = new HashMap<>();
        for (int i = 0; i < found.length; i++) {
            Entry entry = found[i];
            if (entry != null && kind.isInstance(entry.part.content())) {
                parts.put(request.items().get(i).group().id(0), kind.cast(entry.part.content()));
            }
        }
        return parts;
    }
}
