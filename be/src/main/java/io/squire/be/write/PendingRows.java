package io.squire.be.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.io.Closer;
import com.google.protobuf.ByteString;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.rows.CoalescedRows;
import io.squire.be.rows.HeldRows;
import io.squire.be.rows.Keys;
import io.squire.be.rows.RowSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The rows of a table as the writes of a group have left them so far: those of a version, less some, and some new ones.
 * A new row's address has a negative fragment id.
 */
final class PendingRows {
    private final StoredRows stored;
    private final BufferAllocator allocator;
    private final Roaring64NavigableMap removed = new Roaring64NavigableMap();
    private final List<Addition> additions = new ArrayList<>();
    private final Set<List<String>> keysInUse = new LinkedHashSet<>();

    /**
     * The rows that one write adds.
     *
     * @param picks says which rows they replace, if any
     * @param content equal only for equal rows
     */
    record Addition(RowSource rows, Optional<Picks> picks, Object content, Map<List<String>, Keys> knownKeys) {
        Addition(RowSource rows, Optional<Picks> picks, Object content) {
            this(rows, picks, content, new HashMap<>());
        }

        Keys keys(List<String> columns) throws IOException {
            if (!knownKeys.containsKey(columns)) {
                knownKeys.put(columns, Keys.of(rows, columns));
            }
            return requireNonNull(knownKeys.get(columns));
        }
    }

    /** Is told of a live row that has the key of one of the asker's rows. */
    interface Matches {
        void accept(int row, long address);
    }

    PendingRows(StoredRows stored, BufferAllocator allocator) {
        this.stored = stored;
        this.allocator = allocator;
    }

    static boolean isNew(long address) {
        return address < 0;
    }

    StoredRows stored() {
        return stored;
    }

    boolean hasAdditions() {
        return !additions.isEmpty();
    }

    boolean isChanged() {
        return hasAdditions() || !removed.isEmpty();
    }

    boolean isRemoved(long address) {
        return removed.contains(address);
    }

    void match(List<String> columns, Keys asked, Matches matches) throws IOException {
        keysInUse.add(columns);
        StoredRows.KeySink sink = (fragment, keys) -> asked.join(keys, (row, offset) -> {
            long address = RowAddress.of(fragment, offset);
            if (!isRemoved(address)
                    && (isNew(address)
                            || !stored.deleted(stored.version().fragmentOf(address))
                                    .contains(offset))) {
                matches.accept(row, address);
            }
        });
        stored.eachKeys(columns, sink);
        for (int i = 0; i < additions.size(); i++) {
            sink.accept(~i, additions.get(i).keys(columns));
        }
    }

    void apply(Roaring64NavigableMap addresses, Optional<Addition> addition) {
        addresses.forEach(removed::addLong);
        addition.filter(more -> more.rows().rows() > 0).ifPresent(additions::add);
    }

    /** Writes the new rows, and makes an ordinary Append, Delete or Update of the whole. */
    NextVersion stage(DataFiles files) throws IOException {
        NextVersion next = NextVersion.after(stored.version(), stored.version());
        List<ByteString> updated = new ArrayList<>();
        List<Long> emptied = new ArrayList<>();
        SortedMap<Integer, RoaringBitmap> byFragment = new TreeMap<>();
        removed.forEach(address -> byFragment
                .computeIfAbsent(RowAddress.fragment(address), id -> new RoaringBitmap())
                .add(RowAddress.offset(address)));
        for (Map.Entry<Integer, RoaringBitmap> entry : byFragment.tailMap(0).entrySet()) {
            FragmentEntry fragment = requireNonNull(next.fragments().remove(entry.getKey()));
            RoaringBitmap all = RoaringBitmap.or(stored.deleted(fragment), entry.getValue());
            if (all.getLongCardinality() == fragment.physicalRows()) {
                emptied.add((long) fragment.id());
            } else {
                FragmentEntry changed = next.setDeleted(fragment, all);
                stored.rememberDeleted(changed, all);
                updated.add(changed.message().toByteString());
            }
        }
        List<ByteString> added = addFragments(next, files, byFragment);
        if (updated.isEmpty() && emptied.isEmpty()) {
            next.transaction().getAppendBuilder().addAllFragments(added);
        } else if (added.isEmpty()) {
            next.transaction()
                    .getDeleteBuilder()
                    .addAllUpdatedFragments(updated)
                    .addAllRemovedFragmentIds(emptied);
        } else {
            next.transaction()
                    .getUpdateBuilder()
                    .addAllUpdatedFragments(updated)
                    .addAllRemovedFragmentIds(emptied)
                    .addAllNewFragments(added)
                    .addAllChangedFieldIds(Lists.transform(next.columns().entries(), ColumnPb::getId));
        }
        return next;
    }

    private List<ByteString> addFragments(NextVersion next, DataFiles files, Map<Integer, RoaringBitmap> gone)
            throws IOException {
        List<Field> fields = next.columns().fields();
        List<RowSource> sources = new ArrayList<>();
        List<Object> content = new ArrayList<>();
        Stream.Builder<LongStream> origins = Stream.builder();
        for (int i = 0; i < additions.size(); i++) {
            Addition addition = additions.get(i);
            RoaringBitmap dropped = gone.getOrDefault(~i, new RoaringBitmap());
            RowSource rows = addition.rows();
            int fragment = ~i;
            Supplier<IntStream> kept = () -> IntStream.range(0, rows.rows()).filter(row -> !dropped.contains(row));
            if (dropped.isEmpty()) {
                sources.add(rows);
            } else {
                Picks.Builder picks = new Picks.Builder();
                kept.get().forEach(row -> picks.add(row, Picks.NEW));
                sources.add(new AssembledRows(rows, Optional.of(picks.build()), Optional.empty(), fields, allocator));
            }
            content.add(List.of(addition.content(), dropped));
            origins.add(kept.get().mapToLong(row -> origin(RowAddress.of(fragment, row))));
        }
        RowSource all = RowSource.concat(fields, sources);
        boolean held = additions.stream().allMatch(addition -> addition.rows() instanceof HeldRows);
        try (Closer copy = Closer.create()) {
            if (held && sources.size() > 1) {
                all = copy.register(HeldRows.of(new CoalescedRows(all, allocator), allocator));
            }
            return addFragments(
                    next,
                    files.write(content, all, next, DataFiles.FULL),
                    origins.build(),
                    Optional.of(all).filter(rows -> held));
        }
    }

    /** @param held the rows of the files, if reading them again is cheap */
    private List<ByteString> addFragments(
            NextVersion next, List<DataFiles.Written> written, Stream<LongStream> origins, Optional<RowSource> held)
            throws IOException {

        PrimitiveIterator.OfLong replaced =
                Streams.concat(origins.toArray(LongStream[]::new)).iterator();
        List<ByteString> added = new ArrayList<>();
        for (DataFiles.Written file : written) {
            FragmentPb fragment = next.add(file, () -> {
                long address = replaced.nextLong();
                return address == Picks.NEW ? Optional.empty() : Optional.of(stored.identity(address));
            });
            added.add(fragment.toByteString());
            // The next group will most likely ask for the same keys.
            if (written.size() == 1 && held.isPresent()) {
                for (List<String> columns : keysInUse) {
                    stored.rememberKeys(fragment, columns, Keys.of(held.get(), columns));
                }
            }
        }
        return added;
    }

    /** The stored row that a new one replaces, perhaps by way of other new ones. */
    private long origin(long start) {
        long address = start;
        while (isNew(address)) {
            int position = RowAddress.offset(address);
            address = additions
                    .get(~RowAddress.fragment(address))
                    .picks()
                    .map(picks -> picks.replaced().get(position))
                    .orElse(Picks.NEW);
        }
        return address;
    }
}
