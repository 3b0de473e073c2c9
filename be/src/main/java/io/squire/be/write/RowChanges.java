package io.squire.be.write;

import com.google.common.primitives.ImmutableLongArray;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.RowAddress;
import io.squire.be.rows.Keys;
import io.squire.be.rows.RowSource;
import io.squire.be.rows.TypeNames;
import io.squire.thrift.TMerge;
import io.squire.thrift.TRead;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TWrite;
import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Works out what an insert, a merge, an update or a delete does to the rows that earlier writes of its group have left. */
final class RowChanges {
    private final PendingRows pending;
    private final WriteInputs inputs;
    private final StoredRows stored;
    private final TableColumns columns;

    RowChanges(PendingRows pending, WriteInputs inputs) {
        this.pending = pending;
        this.inputs = inputs;
        this.stored = pending.stored();
        this.columns = stored.version().columns();
    }

    /** Throws if two of the rows have one primary key. */
    static void requireDistinct(Keys keys, int rows, List<String> key) {
        for (int row = 0; row < rows; row++) {
            if (keys.earlier(row).isPresent()) {
                throw duplicate(row, "an earlier row of the same write", key);
            }
        }
    }

    /**
     * Applies all of a write, or throws and applies nothing. Empty if it must wait for the next group, since its query
     * would not see what this one has changed.
     */
    Optional<TWriteResult> apply(Write write) throws IOException {
        TWrite change = write.change();
        TRead query = write.request().getQuery();
        boolean testsEachRow = change.isSetDelete_rows()
                && query.isSetScan()
                && !query.getScan().isSetLimit();
        if (query != null && (testsEachRow ? pending.hasAdditions() : pending.isChanged())) {
            return Optional.empty();
        }
        if (change.isSetDelete_rows()) {
            Roaring64NavigableMap gone =
                    live(inputs.addressed(write, query, List.of()).addresses());
            pending.apply(gone, Optional.empty());
            return Optional.of(Results.changed(0, 0, gone.getLongCardinality()));
        }
        if (change.isSetUpdate_rows()) {
            return Optional.of(update(write));
        }
        WriteInputs.Given given = inputs.rows(write, columns);
        if (change.isSetMerge_rows()
                && !(change.getMerge_rows().getKey().isEmpty()
                        && columns.primaryKey().isEmpty())) {
            return merge(write, given);
        }
        replace(new Roaring64NavigableMap(), given, Optional.empty(), false, true);
        return Optional.of(Results.changed(given.rows().rows(), 0, 0));
    }

    private TWriteResult update(Write write) throws IOException {
        List<Field> assigned = columns.findAll(write.request().getColumns());
        WriteInputs.Addressed rows = inputs.addressed(write, write.request().getQuery(), assigned);
        Picks.Builder picks = new Picks.Builder();
        IntStream.range(0, rows.addresses().length).forEach(row -> picks.add(row, rows.addresses()[row]));
        replace(
                live(rows.addresses()),
                rows.given(),
                Optional.of(picks.build()),
                true,
                assigned.stream().map(Field::getName).anyMatch(columns.primaryKey()::contains));
        return Results.changed(0, rows.addresses().length, 0);
    }

    private Optional<TWriteResult> merge(Write write, WriteInputs.Given given) throws IOException {
        TMerge merge = write.change().getMerge_rows();
        RowSource source = given.rows();
        boolean replaces = merge.getKey().isEmpty();
        boolean keepsOld = !replaces
                && merge.isUpdate_matched()
                && source.fields().size() < columns.fields().size();
        if ((merge.isSetUpdate_if() || merge.isSetDelete_unmatched() || keepsOld) && pending.hasAdditions()) {
            return Optional.empty();
        }
        List<String> key = key(replaces ? columns.primaryKey() : merge.getKey(), source);
        WriteInputs.requireFewEnough(source.rows());
        Keys keys = Keys.of(source, key);
        BitSet repeated = repeated(keys, source.rows(), merge);
        Picks matched = matches(key, keys, repeated);
        BitSet updated = new BitSet();
        if (merge.isSetUpdate_if() && matched.size() > 0) {
            updated = MergeCondition.passing(write, source, matched, stored, inputs);
        } else if (merge.isUpdate_matched()) {
            updated.set(0, matched.size());
        }
        Picks.Builder picks = new Picks.Builder();
        long inserted = 0;
        for (int row = 0, pair = 0; row < source.rows(); row++) {
            int firstPair = pair;
            for (; pair < matched.size() && matched.rows().get(pair) == row; pair++) {
                if (updated.get(pair)) {
                    picks.add(row, matched.replaced().get(pair));
                }
            }
            if (pair == firstPair && merge.isInsert_unmatched() && !repeated.get(row)) {
                picks.add(row, Picks.NEW);
                inserted++;
            }
        }
        Roaring64NavigableMap gone = new Roaring64NavigableMap();
        if (merge.isSetDelete_unmatched()) {
            Roaring64NavigableMap spared = live(matched.replaced().toArray());
            gone = live(LongStream.of(inputs.addressed(write, merge.getDelete_unmatched(), List.of())
                            .addresses())
                    .filter(address -> !spared.contains(address))
                    .toArray());
        }
        long deleted = gone.getLongCardinality();
        matched.filter(updated::get).replaced().forEach(gone::addLong);
        replace(
                gone,
                given,
                Optional.of(picks.build()),
                keepsOld,
                !Set.copyOf(key).equals(Set.copyOf(columns.primaryKey())));
        return Optional.of(Results.changed(
                inserted, updated.cardinality() + (merge.isUpdate_matched() ? repeated.cardinality() : 0), deleted));
    }

    /** In the table's spelling and order, so that equal keys share their caches. */
    private List<String> key(List<String> names, RowSource source) {
        List<Field> key = columns.findAll(names);
        for (Field column : key) {
            if (!source.fields().contains(column)) {
                throw BackendException.invalid(
                        "The rows lack column " + column.getName() + ", by which they are matched; send it too");
            }
            if (!TableColumns.isKeyType(TypeNames.of(column))) {
                throw BackendException.invalid("Rows cannot be matched by column " + column.getName()
                        + "; choose one of numbers, text, bytes or times");
            }
        }
        return columns.fields().stream()
                .filter(key::contains)
                .map(Field::getName)
                .toList();
    }

    /** The rows that do not count, as another of the write has their key. */
    private static BitSet repeated(Keys keys, int rows, TMerge merge) {
        BitSet repeated = new BitSet();
        for (int row = 0; row < rows; row++) {
            OptionalInt earlier = keys.earlier(row);
            if (earlier.isPresent()
                    && merge.isUpdate_matched()
                    && !merge.getKey().isEmpty()) {
                throw BackendException.invalid(
                        "Ambiguous merge: rows %d and %d have the same key; send one row for each key"
                                .formatted(earlier.getAsInt() + 1, row + 1));
            }
            if (earlier.isPresent()) {
                repeated.set(merge.isUpdate_matched() ? earlier.getAsInt() : row);
            }
        }
        return repeated;
    }

    private Picks matches(List<String> key, Keys keys, BitSet repeated) throws IOException {
        List<long[]> pairs = new ArrayList<>();
        pending.match(key, keys, (row, address) -> {
            if (!repeated.get(row)) {
                pairs.add(new long[] {row, address});
                WriteInputs.requireFewEnough(pairs.size());
            }
        });
        pairs.sort(Arrays::compare);
        Picks.Builder sorted = new Picks.Builder();
        pairs.forEach(pair -> sorted.add((int) pair[0], pair[1]));
        return sorted.build();
    }

    private Roaring64NavigableMap live(long[] addresses) {
        Roaring64NavigableMap live = new Roaring64NavigableMap();
        LongStream.of(addresses).filter(address -> !pending.isRemoved(address)).forEach(live::addLong);
        return live;
    }

    /** @param keepsOld whether a column that the rows lack keeps the value of the replaced row */
    private void replace(
            Roaring64NavigableMap gone,
            WriteInputs.Given given,
            Optional<Picks> picks,
            boolean keepsOld,
            boolean mayRepeatKey)
            throws IOException {
        if (picks.map(some -> keepsOld ? some.replaced().contains(Picks.NEW) : some.size() > 0)
                .orElse(true)) {
            columns.requireAmong(given.rows());
        }
        RowSource rows = inputs.heldIfSmall(columns.checked(new AssembledRows(
                given.rows(),
                picks,
                Optional.of(stored).filter(any -> keepsOld),
                columns.fields(),
                inputs.allocator())));
        List<Object> content = new ArrayList<>(List.of(given.content(), picks.map(Picks::rows)));
        if (keepsOld) {
            ImmutableLongArray replaced = picks.orElseThrow().replaced();
            content.add(replaced);
            replaced.stream()
                    .filter(address -> address != Picks.NEW)
                    .map(address -> RowAddress.of(RowAddress.fragment(address), 0))
                    .distinct()
                    .forEach(address ->
                            content.add(stored.version().fragmentOf(address).files()));
        }
        PendingRows.Addition addition = new PendingRows.Addition(rows, picks, content);
        List<String> key = columns.primaryKey();
        if (mayRepeatKey && !key.isEmpty()) {
            WriteInputs.requireFewEnough(rows.rows());
            requireDistinct(addition.keys(key), rows.rows(), key);
            pending.match(key, addition.keys(key), (row, address) -> {
                if (!gone.contains(address)) {
                    throw duplicate(row, "a row of the table", key);
                }
            });
        }
        pending.apply(gone, Optional.of(addition));
    }

    private static BackendException duplicate(int row, String other, List<String> key) {
        return new BackendException(
                TStatusCode.DUPLICATE_KEY,
                "Duplicate entry: row %d has the primary key (%s) of %s; change the key, or use REPLACE or merge_insert"
                        .formatted(row + 1, String.join(", ", key), other));
    }
}
