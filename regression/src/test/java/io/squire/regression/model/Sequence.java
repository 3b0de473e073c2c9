package io.squire.regression.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The steps that a seed stands for, each with the questions that follow it. They depend on nothing but the seed. */
final class Sequence {
    record Turn(Step step, List<Question> questions) {}

    private record Choice(IndexType type, boolean bySquire) {}

    private static final List<Choice> ROTATION = rotation();
    /** So many neighbouring seeds cover every type and builder, and twice as many also both kinds of row id. */
    static final int ROUND = ROTATION.size();

    private static final int WRITES = 8;
    /** A quantiser needs 256 vectors. */
    private static final int MIN_ROWS = 290;

    final long seed;
    final boolean stableRowIds;
    final Index mainIndex;
    final List<Turn> turns = new ArrayList<>();

    private final Values values;
    private final Conditions conditions;
    /** The values that changed rows had before and after, newest last: where an index goes stale. */
    private final List<Item> traces = new ArrayList<>();

    private final boolean upkeep;
    private final boolean oldestFormat;
    /** The steps whose versions no vacuum has been free to remove. */
    private final List<Integer> restorable = new ArrayList<>();

    private final Set<Integer> tagged = new HashSet<>();
    private State state = State.EMPTY;
    private long nextId;
    private long lastFragment;

    Sequence(long seed, boolean upkeep) {
        this.seed = seed;
        this.upkeep = upkeep;
        int place = Math.floorMod(seed, ROUND);
        Choice choice = ROTATION.get(place);
        oldestFormat = (seed + seed / ROUND) % 5 == 1 && choice.type.suitsOldestFormat();
        // Random's first numbers for neighbouring seeds are alike.
        values = new Values(new Random(new SplittableRandom(seed).nextLong()), !oldestFormat);
        conditions = new Conditions(values);
        stableRowIds = (place / 2 + seed / ROUND) % 2 == 0 && choice.type.suitsStableRowIds();
        mainIndex = index(choice.type, choice.bySquire);

        add(Step.create(newRows(300), stableRowIds, oldestFormat));
        append(100);
        add(Step.createIndex(state, mainIndex));
        Index second = index(
                values.anyOf(List.of(
                        IndexType.BTREE, IndexType.BITMAP, IndexType.INVERTED_WITH_POSITIONS, IndexType.IVF_FLAT)),
                !values.oneIn(4));
        if (!second.column().equals(mainIndex.column()) && values.oneIn(2)) {
            add(Step.createIndex(state, second));
        }
        for (int end = turns.size() + WRITES; turns.size() < end; ) {
            episode();
        }
    }

    private static List<Choice> rotation() {
        List<Choice> all = new ArrayList<>();
        for (IndexType type : IndexType.values()) {
            if (type.squireBuilds()) {
                all.add(new Choice(type, true));
            }
            type.inLanceDb().ifPresent(name -> all.add(new Choice(type, false)));
        }
        return all;
    }

    private Index index(IndexType type, boolean bySquire) {
        boolean anyColumn = type == IndexType.BTREE || type == IndexType.BITMAP;
        String column = anyColumn ? values.anyOf(List.of("x", "x", "x", "x", "s", "id")) : type.column;
        boolean takesDot = type != IndexType.IVF_SQ && type != IndexType.IVF_HNSW_SQ;
        String metric = values.anyOf(List.of("l2", "l2", "cosine", takesDot ? "dot" : "cosine"));
        return new Index(type, column, bySquire, metric, values.anyOf(List.of(0, 2, 4)));
    }

    /** Half are the orders in which an index is known to go wrong, and half are single steps. */
    private void episode() {
        List<Runnable> steps = switch (values.below(upkeep ? 27 : 18)) {
            case 0, 1, 2 -> List.of(this::append, this::build, this::change, this::optimize, this::deleteByIndex);
            case 3 -> List.of(() -> upsert(true), this::optimize, this::optimize, this::update, this::build);
            case 4, 5 -> List.of(this::change, this::optimize);
            case 6 -> List.of(this::change, this::build);
            case 7 -> List.of(this::delete, this::optimize);
            case 8 -> List.of(this::alter, this::change, this::alter);
            case 9 -> List.of(this::append);
            case 10, 11 -> List.of(this::change);
            case 12 -> List.of(this::delete);
            case 13 -> List.of(this::deleteByIndex);
            case 14 -> List.of(this::alter);
            case 15 -> List.of(this::restore);
            case 16 -> List.of(this::optimize);
            case 18, 19 -> List.of(this::change, this::compact, this::deleteByIndex);
            case 20 -> List.of(this::delete, this::compact, this::change, this::optimize);
            case 21 -> List.of(this::append, this::compact, this::vacuum);
            case 22 -> List.of(this::tag, this::change, this::compact, this::vacuum, this::restore);
            case 23 -> List.of(this::alter, this::compact);
            case 24 -> List.of(this::vacuum);
            case 25, 26 -> List.of(this::change, this::policy, this::deleteByIndex);
            default -> List.of(this::build);
        };
        steps.forEach(Runnable::run);
    }

    private void append() {
        append(values.anyOf(List.of(1, 10, 10, 60)));
    }

    private void append(int count) {
        lastFragment = nextId;
        add(Step.append(state, newRows(count)));
    }

    private void change() {
        switch (values.below(3)) {
            case 0 -> update();
            case 1 -> upsert(true);
            // Squire refuses to read what a partial one can leave in that format.
            default -> upsert(oldestFormat);
        }
    }

    private void update() {
        Condition where = values.oneIn(3) ? conditions.point(filterColumn(), suspect()) : Condition.ids(someIds());
        List<String> columns = changedColumns().stream()
                // One vector in many rows would leave "the nearest" to chance, and SQL has no typed empty list.
                .filter(c -> !c.equals("tags")
                        && !(c.equals("v") && state.where(where::holds).size() > 3))
                .toList();
        add(Step.update(state, where, values.cells(columns.isEmpty() ? List.of("f") : columns)));
    }

    private void upsert(boolean whole) {
        List<String> columns = changedColumns();
        List<Item> rows = new ArrayList<>();
        for (long id : someIds()) {
            Item change = values.cells(columns).with("id", id);
            rows.add(whole ? liveCells(state.rows().get(id)).with(change) : change);
        }
        if (whole) {
            rows.addAll(newRows(values.below(3)));
        }
        add(Step.upsert(state, rows, whole));
    }

    private void delete() {
        delete(
                switch (values.below(3)) {
                    case 0 -> Condition.ids(someIds());
                    case 1 -> Condition.idsFrom(lastFragment);
                    default -> conditions.wide("id", suspect()).and(conditions.unindexed());
                });
    }

    private void deleteByIndex() {
        delete(conditions.point(filterColumn(), suspect()));
    }

    private void delete(Condition where) {
        if (state.without(where::holds).where(row -> row.vector() != null).size() >= MIN_ROWS) {
            add(Step.delete(state, where));
        }
    }

    /** A dropped {@code x} takes its index along, and comes back as another column of the same name. */
    private void alter() {
        String column = !state.columns().contains("x") || values.oneIn(4) ? "x" : "extra";
        add(
                state.columns().contains(column)
                        ? Step.dropColumn(state, column)
                        : Step.addColumn(state, column, values.anyOf(List.of(7, 1000))));
    }

    private void optimize() {
        add(Step.optimize(state));
    }

    private void compact() {
        add(Step.compact(state, values.anyOf(List.of(200, 1000, 1 << 20))));
    }

    private void vacuum() {
        restorable.retainAll(tagged);
        add(Step.vacuum(state));
    }

    private void policy() {
        restorable.retainAll(tagged);
        List<Item> rows = newRows(Step.FRAGMENTS_TO_COMPACT);
        add(Step.policy(state, rows));
    }

    private void tag() {
        tagged.add(turns.size());
        add(Step.tag(state, "t" + turns.size(), values.oneIn(2)));
    }

    private void restore() {
        int step = values.anyOf(restorable);
        add(Step.restore(step, turns.get(step).step().after()));
    }

    private void build() {
        List<Index> indexes = state.indexes().keySet().stream()
                .sorted()
                .map(state.indexes()::get)
                .filter(index -> index.type().squireBuilds())
                .toList();
        if (!state.indexes().containsKey(mainIndex.column())) {
            if (mainIndex.column().equals("id") || state.columns().contains(mainIndex.column())) {
                add(Step.createIndex(state, mainIndex));
            }
        } else {
            indexes.stream()
                    .filter(index -> index.equals(mainIndex) || !values.oneIn(3))
                    .forEach(index -> add(Step.buildIndex(state, index)));
        }
    }

    private List<Item> newRows(int count) {
        nextId += count;
        return LongStream.range(nextId - count, nextId)
                .mapToObj(id -> values.newItem(id, state.columns()))
                .toList();
    }

    private Item liveCells(Item row) {
        Item whole = new Item(Map.of("id", row.id()));
        for (String column : state.columns()) {
            whole = whole.with(column, row.cells().get(column));
        }
        return whole;
    }

    /** Mostly the indexed ones. */
    private List<String> changedColumns() {
        List<String> columns = state.columns().stream()
                .filter(column -> state.indexes().containsKey(column) ? !values.oneIn(4) : values.oneIn(5))
                .toList();
        return columns.isEmpty() ? List.of("f") : columns;
    }

    private String filterColumn() {
        return values.anyOf(Questions.filterColumns(state));
    }

    private Item suspect() {
        return traces.isEmpty() || values.oneIn(5)
                ? values.anyOf(state.where(row -> true))
                : traces.get(traces.size() - 1 - values.below(Math.min(traces.size(), values.oneIn(3) ? 100 : 4)));
    }

    private List<Long> someIds() {
        List<Item> live = state.where(row -> true);
        Set<Long> ids = new LinkedHashSet<>();
        for (int count = values.anyOf(List.of(1, 1, 2, 3)); ids.size() < count; ) {
            // The later fragments are where a row's id and its address differ.
            long id = switch (values.below(4)) {
                case 0 -> suspect().id();
                case 1 -> values.anyOf(live).id();
                default -> live.get(live.size() - 1 - values.below(110)).id();
            };
            if (state.rows().containsKey(id)) {
                ids.add(id);
            }
        }
        return List.copyOf(ids);
    }

    private void add(Step step) {
        State before = state;
        state = step.after();
        if (!turns.isEmpty()) {
            restorable.add(turns.size());
        }
        List<Item> written = state.where(row -> !row.equals(before.rows().get(row.id())));
        List<Item> replaced = before.where(row -> !row.equals(state.rows().get(row.id())));
        traces.addAll(written.subList(0, Math.min(written.size(), 3)));
        traces.addAll(replaced.subList(0, Math.min(replaced.size(), 3)));
        // A restore brings back rows that an approximate index may already hold.
        List<Item> fresh = step.text().startsWith("restore")
                ? List.of()
                : written.stream()
                        .filter(row -> row.vector() != null && !sameVector(row, before))
                        .toList();
        turns.add(new Turn(step, new Questions(values, state, this::suspect).after(fresh)));
    }

    private static boolean sameVector(Item row, State before) {
        Item old = before.rows().get(row.id());
        return old != null && Arrays.equals(old.vector(), row.vector());
    }
}
