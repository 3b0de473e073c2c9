package io.squire.be.filter;

import static java.util.Objects.requireNonNull;

import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.ColumnKeys;
import io.squire.be.resident.ResidentColumn;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Predicate;
import io.squire.thrift.TField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VariableWidthFieldVector;

/** Evaluates a predicate on resident columns, without Lance. */
public final class ResidentFilter {
    private final Predicate predicate;
    private final Snapshot snapshot;
    private final QueryContext context;
    private final Map<String, Map<Integer, ResidentColumn>> columns;

    private ResidentFilter(
            Predicate predicate,
            Snapshot snapshot,
            QueryContext context,
            Map<String, Map<Integer, ResidentColumn>> columns) {
        this.predicate = predicate;
        this.snapshot = snapshot;
        this.context = context;
        this.columns = columns;
    }

    /** Empty unless all its tests are typed, and their columns are resident in every fragment. It counts as a search of each. */
    public static Optional<ResidentFilter> of(Predicate predicate, Snapshot snapshot, QueryContext context)
            throws IOException {
        if (!predicate.tests().allMatch(Predicate.ColumnTest.class::isInstance)) {
            return Optional.empty();
        }
        Map<String, Map<Integer, ResidentColumn>> columns = new HashMap<>();
        List<List<String>> paths = predicate.paths();
        for (TField field : snapshot.schema()) {
            if (paths.contains(List.of(field.getName()))) {
                columns.put(
                        field.getName(),
                        context.resident().column(snapshot, new FieldPath(List.of(field)), Share.WHOLE));
            }
        }
        int fragments = snapshot.layout().fragments().size();
        return fragments > 0 && columns.values().stream().allMatch(held -> held.size() == fragments)
                ? Optional.of(new ResidentFilter(predicate, snapshot, context, columns))
                : Optional.empty();
    }

    /** The live rows that pass. */
    public RowMask rows() throws IOException {
        RowMask live = new MaskCache(snapshot, Optional.empty(), context).get();
        Map<Integer, BitSet> offsets = new HashMap<>();
        IntFunction<BitSet> passing = compile(predicate);
        for (int fragment : snapshot.layout().fragmentIds()) {
            context.check();
            BitSet rows = passing.apply(fragment);
            Optional.ofNullable(live.in(fragment)).ifPresent(rows::and);
            offsets.put(fragment, rows);
        }
        return RowMask.of(offsets);
    }

    /** Gives the passing rows of a fragment. */
    private IntFunction<BitSet> compile(Predicate part) {
        if (part instanceof Predicate.ColumnTest test) {
            Function<ResidentColumn.Chunk, BitSet> inChunk = compileTest(test);
            return fragment -> joined(
                    requireNonNull(requireNonNull(columns.get(test.column())).get(fragment)), inChunk);
        }
        boolean any = part instanceof Predicate.Any;
        List<IntFunction<BitSet>> parts = (any ? part.parts() : withRangesMerged(part.parts()))
                .stream().map(this::compile).toList();
        return fragment -> {
            BitSet rows = parts.get(0).apply(fragment);
            for (IntFunction<BitSet> other : parts.subList(1, parts.size())) {
                if (any) {
                    rows.or(other.apply(fragment));
                } else if (!rows.isEmpty()) {
                    rows.and(other.apply(fragment));
                }
            }
            return rows;
        };
    }

    /** So that the two bounds of a column take one pass over it. */
    private static List<Predicate> withRangesMerged(List<Predicate> all) {
        Map<String, Predicate.IntegerRange> ranges = new LinkedHashMap<>();
        List<Predicate> others = new ArrayList<>();
        for (Predicate part : all) {
            if (part instanceof Predicate.IntegerRange range) {
                ranges.merge(
                        range.column(),
                        range,
                        (one, other) -> new Predicate.IntegerRange(
                                range.column(),
                                Math.max(one.least(), other.least()),
                                Math.min(one.most(), other.most())));
            } else {
                others.add(part);
            }
        }
        others.addAll(0, ranges.values());
        return others;
    }

    private static Function<ResidentColumn.Chunk, BitSet> compileTest(Predicate.ColumnTest test) {
        if (test instanceof Predicate.IntegerRange range) {
            return chunk -> keys(chunk).between(range.least(), range.most());
        }
        if (test instanceof Predicate.IsNull) {
            return chunk -> {
                BitSet rows = keys(chunk).present();
                rows.flip(0, test.negated() ? 0 : chunk.vector().getValueCount());
                return rows;
            };
        }
        Function<ResidentColumn.Chunk, BitSet> listed = test instanceof Predicate.IntegerIn in
                ? among(in.values().stream().mapToLong(Long::longValue))
                : amongTexts(((Predicate.TextIn) test).values());
        return !test.negated()
                ? listed
                : chunk -> {
                    BitSet rows = keys(chunk).present();
                    rows.andNot(listed.apply(chunk));
                    return rows;
                };
    }

    private static Function<ResidentColumn.Chunk, BitSet> among(LongStream keys) {
        long[] sorted = keys.sorted().toArray();
        return chunk -> keys(chunk).among(sorted);
    }

    private static Function<ResidentColumn.Chunk, BitSet> amongTexts(List<String> values) {
        Set<ByteBuffer> texts = values.stream()
                .map(text -> ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)))
                .collect(Collectors.toSet());
        Function<ResidentColumn.Chunk, BitSet> byKey =
                among(values.stream().mapToLong(text -> ColumnKeys.keyOf(text.getBytes(StandardCharsets.UTF_8))));
        if (texts.stream().allMatch(text -> text.remaining() <= ColumnKeys.WHOLE_TEXT_BYTES)) {
            return byKey;
        }
        return chunk -> {
            BitSet rows = byKey.apply(chunk);
            for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
                rows.set(row, texts.contains(ByteBuffer.wrap(((VariableWidthFieldVector) chunk.vector()).get(row))));
            }
            return rows;
        };
    }

    private static ColumnKeys keys(ResidentColumn.Chunk chunk) {
        return chunk.keys().orElseThrow();
    }

    private static BitSet joined(ResidentColumn column, Function<ResidentColumn.Chunk, BitSet> test) {
        long[] words = new long[column.rows() / Long.SIZE + 2];
        for (ResidentColumn.Chunk chunk : column.chunks()) {
            long[] some = test.apply(chunk).toLongArray();
            int first = chunk.first() / Long.SIZE;
            int shift = chunk.first() % Long.SIZE;
            for (int word = 0; word < some.length; word++) {
                words[first + word] |= some[word] << shift;
                words[first + word + 1] |= shift == 0 ? 0 : some[word] >>> (Long.SIZE - shift);
            }
        }
        return BitSet.valueOf(words);
    }
}
