package io.squire.fe.admission;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexName;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.catalog.TableName;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexEntry;
import java.util.List;
import java.util.Optional;

/** Decides a plan on a snapshot. Admission and preflight share it. Refusals throw {@link InvalidIndexException}. */
public final class Decider {
    private Decider() {}

    public static Decision decide(IndexPlan plan, TDescribeResult table) {
        Optional<TIndexEntry> existing = existing(plan, table.getIndexes());
        IndexPlan.Definition definition = plan.definition();
        if (definition == null) {
            if (existing.isPresent()) {
                return new Decision.Mutate(table, existing.get().getName(), Optional.empty());
            }
            if (plan.conditional()) {
                return new Decision.NoOp();
            }
            throw new InvalidIndexException("Table %s has no index '%s' (see SHOW INDEX)%s"
                    .formatted(
                            plan.table(),
                            plan.name(),
                            Spelling.suggestion(
                                    plan.name(), Lists.transform(table.getIndexes(), TIndexEntry::getName))));
        }
        FieldPath column = column(plan.table(), table.getFields(), definition.column());
        if (existing.isPresent() && plan.operation() == Operation.CREATE) {
            String taken =
                    "Index '%s' already exists on %s".formatted(existing.get().getName(), plan.table());
            if (!plan.conditional()) {
                throw new InvalidIndexException(taken + "; use CREATE OR REPLACE INDEX to rebuild it");
            }
            SameDefinition.difference(existing.get(), table.getFields(), column, definition.spec())
                    .ifPresent(difference -> {
                        throw new InvalidIndexException(
                                taken + ", but " + difference + "; use CREATE OR REPLACE INDEX to change it");
                    });
            return new Decision.NoOp();
        }
        Decision.Build build = new Decision.Build(column, definition.spec().resolve(column, table.getRow_count()));
        return new Decision.Mutate(table, existing.map(TIndexEntry::getName).orElse(plan.name()), Optional.of(build));
    }

    static FieldPath column(TableName table, List<TField> schema, List<String> path) {
        List<FieldPath> matches = FieldPath.matching(schema, path);
        String typed = String.join(".", path);
        if (matches.isEmpty()) {
            throw new InvalidIndexException("Table %s has no column '%s' (see DESC)%s"
                    .formatted(
                            table,
                            typed,
                            Spelling.suggestion(typed, Lists.transform(FieldPath.all(schema), FieldPath::dotted))));
        }
        if (matches.size() > 1) {
            throw new InvalidIndexException(
                    "Table %s has several columns named '%s' that differ only by case; rename one"
                            .formatted(table, typed));
        }
        return matches.get(0);
    }

    private static Optional<TIndexEntry> existing(IndexPlan plan, List<TIndexEntry> indexes) {
        String name = IndexName.normalise(plan.name());
        List<TIndexEntry> matches = indexes.stream()
                .filter(index -> IndexName.normalise(index.getName()).equals(name))
                .toList();
        if (matches.size() > 1) {
            throw new InvalidIndexException(
                    "Table %s has indexes %s, which differ only by case; drop all but one with the tool that made them"
                            .formatted(plan.table(), Lists.transform(matches, TIndexEntry::getName)));
        }
        return matches.stream().findFirst();
    }
}
