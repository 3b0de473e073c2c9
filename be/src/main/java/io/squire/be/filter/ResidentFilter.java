package io.squire.be.filter;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.resident.ResidentColumn;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Predicate;
import io.squire.thrift.TField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.util.Text;

/** Evaluates a predicate on resident columns, without Lance. */
final class ResidentFilter {
    private final Map<String, Map<Integer, ResidentColumn>> columns = new HashMap<>();
    private final IdentityHashMap<Predicate, Test> tests = new IdentityHashMap<>();

    /** For a chunk of a column, tells the rows that pass, given that they are not NULL. */
    private interface Test extends Function<FieldVector, IntPredicate> {}

    private ResidentFilter() {}

    /** Empty unless all its tests are typed, and their columns are resident in every fragment. It counts as a search of each. */
    static Optional<RowMask> rows(Predicate predicate, Snapshot snapshot, QueryContext context) throws IOException {
        if (!predicate.tests().allMatch(Predicate.ColumnTest.class::isInstance)) {
            return Optional.empty();
        }
        ResidentFilter filter = new ResidentFilter();
        List<List<String>> paths = predicate.paths();
        for (TField field : snapshot.schema()) {
            if (paths.contains(List.of(field.getName()))) {
                filter.columns.put(
                        field.getName(),
                        context.resident().column(snapshot, new FieldPath(List.of(field)), Share.WHOLE));
            }
        }
        Collection<FragmentEntry> fragments = snapshot.layout().fragments();
        if (filter.columns.values().stream().anyMatch(held -> held.size() < fragments.size())) {
            return Optional.empty();
        }
        RowMask live = new MaskCache(snapshot, Optional.empty(), context).get();
        Map<Integer, BitSet> places = new HashMap<>();
        for (FragmentEntry fragment : fragments) {
            context.check();
            BitSet passing = filter.passing(predicate, fragment.id());
            Optional.ofNullable(live.in(fragment.id())).ifPresent(passing::and);
            places.put(fragment.id(), passing);
        }
        return Optional.of(RowMask.of(places));
    }

    private BitSet passing(Predicate predicate, int fragment) {
        if (predicate instanceof Predicate.ColumnTest test) {
            return passing(
                    tests.computeIfAbsent(test, ResidentFilter::compile),
                    requireNonNull(requireNonNull(columns.get(test.column())).get(fragment)));
        }
        BitSet passing = passing(predicate.parts().get(0), fragment);
        for (Predicate part : predicate.parts().subList(1, predicate.parts().size())) {
            if (predicate instanceof Predicate.Any) {
                passing.or(passing(part, fragment));
            } else if (!passing.isEmpty()) {
                passing.and(passing(part, fragment));
            }
        }
        return passing;
    }

    private static BitSet passing(Test test, ResidentColumn column) {
        long[] words = new long[column.rows() / Long.SIZE + 1];
        for (ResidentColumn.Chunk chunk : column.chunks()) {
            IntPredicate passes = test.apply(chunk.vector());
            for (int row = 0, rows = chunk.vector().getValueCount(); row < rows; row++) {
                if (!chunk.member().isNull(row) && passes.test(row)) {
                    words[(chunk.first() + row) / Long.SIZE] |= 1L << ((chunk.first() + row) % Long.SIZE);
                }
            }
        }
        return BitSet.valueOf(words);
    }

    private static Test compile(Predicate test) {
        if (test instanceof Predicate.IntegerRange range) {
            long least = range.least();
            long most = range.most();
            return vector -> {
                IntToLongFunction read = integers(vector);
                return row -> {
                    long number = read.applyAsLong(row);
                    return number >= least && number <= most;
                };
            };
        }
        if (test instanceof Predicate.IntegerIn in) {
            long[] numbers = Longs.toArray(in.values());
            Arrays.sort(numbers);
            boolean negated = in.negated();
            return vector -> {
                IntToLongFunction read = integers(vector);
                return row -> (Arrays.binarySearch(numbers, read.applyAsLong(row)) < 0) == negated;
            };
        }
        Set<ByteBuffer> texts = ((Predicate.TextIn) test)
                .values().stream().map(StandardCharsets.UTF_8::encode).collect(Collectors.toSet());
        return vector -> {
            Text text = new Text();
            return row -> {
                ((VariableWidthFieldVector) vector).read(row, text);
                return texts.contains(ByteBuffer.wrap(text.getBytes(), 0, (int) text.getLength()));
            };
        };
    }

    /** Arrow's own accessors check each place twice. */
    private static IntToLongFunction integers(FieldVector vector) {
        int width = ((BaseFixedWidthVector) vector).getTypeWidth();
        ByteBuffer bytes = vector.getDataBuffer()
                .nioBuffer(0, vector.getValueCount() * width)
                .order(ByteOrder.LITTLE_ENDIAN);
        return row -> switch (width) {
            case 1 -> bytes.get(row);
            case 2 -> bytes.getShort(row * 2);
            case 4 -> bytes.getInt(row * 4);
            default -> bytes.getLong(row * 8);
        };
    }
}
