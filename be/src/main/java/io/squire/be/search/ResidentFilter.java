package io.squire.be.search;

import static java.util.Objects.requireNonNull;

import io.squire.be.dataset.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.resident.HeldColumn;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.util.Text;

/** The commonest filters, which resident columns answer without Lance: integers compared, and texts listed, all joined by AND. */
record PlainFilter(List<Test> tests) {
    private static final int MAX_CHARS = 8192;
    private static final Pattern VALUE =
            Pattern.compile("(-?\\d{1,18})|arrow_cast\\((-?\\d{1,18}), 'U?Int\\d+'\\)|'((?:[^']++|'')*+)'");
    private static final Pattern START = Pattern.compile("\\(*+`([^`]++)` (IN(?= \\()|[<>!]?=|[<>]) \\(?");
    private static final Pattern END = Pattern.compile("\\)*+(?: AND |\\z)");

    /** @param rows for a chunk of the column, tells the rows that pass, given that they are not NULL */
    record Test(FieldPath column, Function<FieldVector, IntPredicate> rows) {}

    /** Takes the frontend's spelling. Empty for anything else, which Lance applies. */
    static Optional<PlainFilter> of(String filter, List<TField> schema) {
        List<Test> tests = new ArrayList<>();
        for (int at = 0; at < filter.length() && filter.length() <= MAX_CHARS; ) {
            Matcher start = START.matcher(filter).region(at, filter.length());
            if (!start.lookingAt()) {
                return Optional.empty();
            }
            List<MatchResult> values = new ArrayList<>();
            at = start.end();
            for (Matcher value = VALUE.matcher(filter);
                    value.region(at, filter.length()).lookingAt();
                    at += 2) {
                values.add(value.toMatchResult());
                at = value.end();
                if (!start.group(2).equals("IN") || !filter.startsWith(", ", at)) {
                    break;
                }
            }
            Matcher end = END.matcher(filter).region(at, filter.length());
            Optional<Test> test = schema.stream()
                    .filter(field -> field.getName().equals(start.group(1)))
                    .findFirst()
                    .flatMap(field -> values.isEmpty() ? Optional.empty() : test(field, start.group(2), values));
            if (test.isEmpty() || !end.lookingAt()) {
                return Optional.empty();
            }
            tests.add(test.get());
            at = end.end();
        }
        return tests.isEmpty() ? Optional.empty() : Optional.of(new PlainFilter(tests));
    }

    /** Empty unless its columns are resident in every fragment. It counts as a search of each. */
    Optional<RowSet> rows(Snapshot snapshot, RowSet live, Allowance allowance) throws IOException {
        List<Map<Integer, HeldColumn>> columns = new ArrayList<>();
        for (Test test : tests) {
            columns.add(allowance.resident().column(snapshot, test.column(), Share.WHOLE));
        }
        if (columns.stream()
                .anyMatch(held -> held.size() < snapshot.layout().fragments().size())) {
            return Optional.empty();
        }
        Map<Integer, BitSet> places = new HashMap<>();
        for (FragmentEntry fragment : snapshot.layout().fragments()) {
            allowance.check().run();
            BitSet passing = passing(tests.get(0), requireNonNull(columns.get(0).get(fragment.id())));
            for (int i = 1; i < tests.size() && !passing.isEmpty(); i++) {
                passing.and(passing(tests.get(i), requireNonNull(columns.get(i).get(fragment.id()))));
            }
            Optional.ofNullable(live.in(fragment.id())).ifPresent(passing::and);
            places.put(fragment.id(), passing);
        }
        return Optional.of(new RowSet(
                places, places.values().stream().mapToLong(BitSet::cardinality).sum()));
    }

    private static BitSet passing(Test test, HeldColumn column) {
        long[] words = new long[column.rows() / Long.SIZE + 1];
        for (HeldColumn.Chunk chunk : column.chunks()) {
            IntPredicate passes = test.rows().apply(chunk.vector());
            for (int row = 0, rows = chunk.vector().getValueCount(); row < rows; row++) {
                if (!chunk.member().isNull(row) && passes.test(row)) {
                    words[(chunk.first() + row) / Long.SIZE] |= 1L << ((chunk.first() + row) % Long.SIZE);
                }
            }
        }
        return BitSet.valueOf(words);
    }

    private static Optional<Test> test(TField field, String operator, List<MatchResult> values) {
        FieldPath column = new FieldPath(List.of(field));
        boolean listed = operator.equals("IN") || operator.equals("=");
        if (field.getKind() == TTypeKind.TEXT && listed && values.stream().allMatch(value -> value.group(3) != null)) {
            Set<ByteBuffer> texts = values.stream()
                    .map(value -> StandardCharsets.UTF_8.encode(value.group(3).replace("''", "'")))
                    .collect(Collectors.toSet());
            return Optional.of(new Test(column, vector -> {
                Text text = new Text();
                return row -> {
                    ((VariableWidthFieldVector) vector).read(row, text);
                    return texts.contains(ByteBuffer.wrap(text.getBytes(), 0, (int) text.getLength()));
                };
            }));
        }
        if (!field.getNative_type().matches("int<\\d+>") || values.stream().anyMatch(value -> value.group(3) != null)) {
            return Optional.empty();
        }
        long[] numbers = values.stream()
                .mapToLong(value -> Long.parseLong(Objects.requireNonNullElse(value.group(1), value.group(2))))
                .sorted()
                .toArray();
        long least =
                operator.equals(">") ? numbers[0] + 1 : operator.equals(">=") || listed ? numbers[0] : Long.MIN_VALUE;
        long most = operator.equals("<")
                ? numbers[0] - 1
                : operator.equals("<=") || listed ? numbers[numbers.length - 1] : Long.MAX_VALUE;
        boolean searched = listed || operator.equals("!=");
        return Optional.of(new Test(column, vector -> {
            IntToLongFunction read = integers(vector);
            return row -> {
                long number = read.applyAsLong(row);
                return number >= least
                        && number <= most
                        && (!searched || (Arrays.binarySearch(numbers, number) >= 0) == listed);
            };
        }));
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
