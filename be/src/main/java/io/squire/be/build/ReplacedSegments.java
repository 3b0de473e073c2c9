package io.squire.be.build;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.manifest.RowIds;
import io.squire.thrift.TRewrite;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The committed segments that a new one replaces. A builder may reuse their entries, and then reads only the rows
 * that they lack.
 */
final class ReplacedSegments {
    /** In place of the id of a row whose entry must not be reused. */
    static final long GONE = -1;

    private final Snapshot before;
    private final List<IndexEntry> segments;
    private final Map<Integer, List<Integer>> sources;
    private long rowsRead = -1;

    /** @param before the version that has the segments, and the fragments that the rewrites replace */
    ReplacedSegments(Snapshot before, List<String> uuids, List<TRewrite> rewrites) {
        this.before = before;
        this.segments = before.manifest().indexes().stream()
                .filter(segment ->
                        uuids.contains(segment.uuid()) && !segment.message().hasBase())
                .toList();
        this.sources =
                rewrites.stream().collect(Collectors.toMap(TRewrite::getNew_fragment_id, TRewrite::getFragment_ids));
    }

    List<IndexEntry> segments() {
        return segments;
    }

    /** For the entries of some of the segments. */
    Moves moves(BuildOrder order, List<IndexEntry> used) throws IOException {
        return new Moves(
                order, RoaringBitmap.or(used.stream().map(IndexEntry::fragments).iterator()));
    }

    /** For a builder that has reused entries, and read only so many rows. */
    void noteRead(long rows) {
        rowsRead = rows;
    }

    OptionalLong rowsRead() {
        return rowsRead < 0 ? OptionalLong.empty() : OptionalLong.of(rowsRead);
    }

    /** The live rows of a rewritten fragment, which follow each other in the new one from an address on. */
    private record Move(RoaringBitmap live, long first) {}

    /** Where the rows of some covered fragments are in the fragments of an order. */
    final class Moves {
        /** At first, the rows that came from no covered fragment. */
        final PendingRows pending;

        private final Snapshot after;
        private final List<Integer> targets;
        private final RoaringBitmap unmoved = new RoaringBitmap();
        private final Map<Integer, Move> moved = new HashMap<>();
        private final boolean changesNothing;

        /** Where ids are stable: those whose entries hold. An updated row has its id again among the pending. */
        private final Optional<Roaring64NavigableMap> stableIds;

        private Moves(BuildOrder order, RoaringBitmap covered) throws IOException {
            this.after = order.snapshot();
            this.targets = order.fragmentIds();
            this.pending = new PendingRows(after.layout());
            for (int target : targets) {
                if (sources.containsKey(target)) {
                    follow(target, covered);
                } else if (covered.contains(target)) {
                    unmoved.add(target);
                } else {
                    pending.addFragment(target);
                }
            }
            this.stableIds = after.layout().hasStableRowIds() ? Optional.of(stableIds()) : Optional.empty();
            this.changesNothing = stableIds.isEmpty() && unmoved.equals(covered);
        }

        /** True only if every entry holds as it is. */
        boolean changesNothing() {
            return changesNothing;
        }

        /** A row that is deleted but still stored keeps its id, since every reader skips it. */
        long newId(long id) {
            if (stableIds.isPresent()) {
                return stableIds.get().contains(id) ? id : GONE;
            }
            if (unmoved.contains(RowAddress.fragment(id))) {
                return id;
            }
            Move move = moved.get(RowAddress.fragment(id));
            return move == null || !move.live().contains(RowAddress.offset(id))
                    ? GONE
                    : move.first() + move.live().rank(RowAddress.offset(id)) - 1;
        }

        /** Makes rows pending, by their new ids. */
        void readAgain(long[] ids) throws IOException {
            if (stableIds.isEmpty()) {
                LongStream.of(ids)
                        .forEach(id -> pending.add(
                                RowAddress.fragment(id), RowAddress.offset(id), RowAddress.offset(id) + 1L));
                return;
            }
            long[] sorted = LongStream.of(ids).sorted().toArray();
            for (int target : targets) {
                after.rowIds(target).locate(sorted, (place, offset) -> pending.add(target, offset, offset + 1L));
            }
        }

        private void follow(int target, RoaringBitmap covered) throws IOException {
            int first = 0;
            for (int source : requireNonNull(sources.get(target))) {
                RoaringBitmap live = live(before.layout().fragment(source).orElseThrow());
                if (covered.contains(source)) {
                    moved.put(source, new Move(live, RowAddress.of(target, first)));
                } else {
                    pending.add(target, first, first + live.getLongCardinality());
                }
                first += live.getCardinality();
            }
            checkState(
                    first == after.layout().fragment(target).orElseThrow().physicalRows(),
                    "A rewrite has other rows than its fragments");
        }

        private RoaringBitmap live(FragmentEntry fragment) throws IOException {
            if (!fragment.message().hasDeletions()) {
                return RoaringBitmap.bitmapOfRange(0, fragment.physicalRows());
            }
            RoaringBitmap live = new RoaringBitmap();
            LanceScan.ofAddresses()
                    .inFragments(List.of(fragment.id()))
                    .open(before)
                    .forEachAddress(() -> {}, address -> {
                        live.add(RowAddress.offset(address));
                        return true;
                    });
            return live;
        }

        private Roaring64NavigableMap stableIds() throws IOException {
            Roaring64NavigableMap held = new Roaring64NavigableMap();
            Roaring64NavigableMap renewed = new Roaring64NavigableMap();
            for (int target : targets) {
                RowIds ids = after.rowIds(target);
                long rows = after.layout().fragment(target).orElseThrow().physicalRows();
                for (int offset = 0; offset < rows; offset++) {
                    (pending.contains(RowAddress.of(target, offset)) ? renewed : held).addLong(ids.at(offset));
                }
            }
            held.andNot(renewed);
            return held;
        }
    }
}
