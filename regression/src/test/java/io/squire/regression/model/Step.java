package io.squire.regression.model;

import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A change to the table: how it is made, and what the model holds afterwards. */
record Step(String text, Action action, State after) {
    static final int FRAGMENTS_TO_COMPACT = 17;

    interface Action {
        void run(Subject subject) throws SQLException;
    }

    static Step create(List<Item> rows, boolean stableRowIds, boolean oldestFormat) {
        return new Step(
                "create %d rows, %s stable row ids%s"
                        .formatted(
                                rows.size(),
                                stableRowIds ? "with" : "without",
                                oldestFormat ? ", in the oldest file format" : ""),
                subject -> subject.create(stableRowIds, oldestFormat ? "legacy" : "", maps(rows)),
                State.EMPTY.merge(rows));
    }

    static Step append(State state, List<Item> rows) {
        return write(
                "append ids %d to %d".formatted(rows.get(0).id(), rows.get(0).id() + rows.size() - 1),
                table -> table.append(maps(rows)),
                state.merge(rows));
    }

    static Step upsert(State state, List<Item> rows, boolean whole) {
        return write(
                (whole ? "upsert " : "partial upsert ")
                        + rows.stream().map(row -> literals(row).toString()).collect(Collectors.joining(" ")),
                table -> table.upsert(maps(rows)),
                state.merge(rows));
    }

    static Step update(State state, Condition where, Item change) {
        return write(
                "update " + literals(change) + " where " + where.lanceDb(),
                table -> table.update(where.lanceDb(), literals(change)),
                state.merge(state.where(where::holds).stream()
                        .map(row -> row.with(change))
                        .toList()));
    }

    static Step delete(State state, Condition where) {
        return write(
                "delete where " + where.lanceDb(), table -> table.delete(where.lanceDb()), state.without(where::holds));
    }

    static Step addColumn(State state, String column, int modulus) {
        String expression = "CAST(id % " + modulus + " AS INT)";
        return write(
                "add column " + column + " = " + expression,
                table -> table.addColumn(column, expression),
                state.withColumn(column, row -> row.with(column, (int) (row.id() % modulus))));
    }

    static Step dropColumn(State state, String column) {
        return write("drop column " + column, table -> table.dropColumn(column), state.withoutColumn(column));
    }

    static Step optimize(State state) {
        return write("optimize", LanceDbTable::optimize, state);
    }

    static Step compact(State state, int targetRows) {
        return new Step(
                "OPTIMIZE to " + targetRows + " rows",
                subject -> subject.compact(targetRows, state.indexes().values()),
                state);
    }

    static Step vacuum(State state) {
        return new Step("VACUUM", Subject::vacuum, state);
    }

    /** The policy works beside the writes, which give it enough fragments. */
    static Step policy(State state, List<Item> rows) {
        return new Step(
                "append " + rows.size() + " single rows under a policy",
                subject -> subject.underPolicy(
                        () -> rows.forEach(row -> subject.table().append(maps(List.of(row))))),
                state.merge(rows));
    }

    static Step tag(State state, String name, boolean branch) {
        return write((branch ? "branch " : "tag ") + name, table -> table.tag(name, branch), state);
    }

    static Step restore(int step, State then) {
        return new Step("restore the version after step " + step, subject -> subject.restore(step), then);
    }

    static Step createIndex(State state, Index index) {
        return new Step(
                index.bySquire()
                        ? "Squire indexes (" + index.column() + ") USING " + index.using()
                        : "LanceDB indexes (%s) with %s %s"
                                .formatted(index.column(), index.type(), new TreeMap<>(index.lanceDbOptions())),
                subject -> subject.createIndex(index),
                state.with(index));
    }

    static Step buildIndex(State state, Index index) {
        return new Step("BUILD INDEX " + index.name(), subject -> subject.buildIndex(index), state);
    }

    private static Step write(String text, Consumer<LanceDbTable> write, State after) {
        return new Step(text, subject -> write.accept(subject.table()), after);
    }

    private static List<Map<String, Object>> maps(List<Item> rows) {
        return rows.stream().map(Item::cells).toList();
    }

    private static Map<String, String> literals(Item item) {
        Map<String, String> literals = new TreeMap<>();
        item.cells().forEach((column, value) -> literals.put(column, literal(value)));
        return literals;
    }

    private static String literal(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(Step::literal).toList().toString();
        }
        if (value instanceof float[] vector) {
            return Arrays.toString(vector);
        }
        return value instanceof String ? "'" + value + "'" : String.valueOf(value);
    }
}
