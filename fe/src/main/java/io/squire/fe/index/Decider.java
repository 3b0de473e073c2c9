package io.squire.fe.index;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexName;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.Operation;
import io.squire.fe.state.TableName;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TLanceIndexMutationType;
import java.util.List;
import java.util.Optional;

/** Decides a plan on a snapshot. Admission and preflight share it. Refusals throw {@link InvalidIndexException}. */
public final class Decider {
    private Decider() {}

    /** Makes a request give what {@link #decide} needs. */
    public static TDescribeRequest ask(TDescribeRequest request, Operation operation, String index, KeptIndexes kept) {
        request.setWith_indexes(true);
        if (operation.isUpkeep()) {
            request.setWith_health(true).setExamine(IndexName.normalise(index));
        }
        return operation.isUpkeep() || operation == Operation.DROP ? kept.expecting(request) : request;
    }

    public static Decision decide(IndexPlan plan, TDescribeResult table, KeptIndexes kept) {
        Decision decision = plan.operation().isUpkeep()
                ? new UpkeepDecider(plan, table, kept.find(plan.uri(), plan.name())).decide()
                : decide(plan, table);
        if (decision instanceof Decision.Mutate && table.isSetUnwritable()) {
            throw new InvalidIndexException("Table " + plan.table() + " cannot be changed. " + table.getUnwritable());
        }
        return decision;
    }

    /** For a create, replace or drop. */
    public static Decision decide(IndexPlan plan, TDescribeResult table) {
        Optional<TIndexEntry> existing = existing(plan, table.getIndexes());
        TLanceIndexMutationType type =
                TLanceIndexMutationType.valueOf(plan.operation().name());
        if (plan.operation() == Operation.DROP) {
            if (existing.isPresent()) {
                return new Decision.Mutate(plan, table, type, existing.get().getName(), Optional.empty());
            }
            if (plan.conditional()) {
                return new Decision.NoOp();
            }
            throw noSuchIndex(plan, table);
        }
        IndexPlan.Definition definition = requireNonNull(plan.definition());
        FieldPath column = column(plan.table(), table.getFields(), definition.column());
        if (existing.isPresent() && plan.operation() == Operation.CREATE) {
            String taken =
                    "Index '%s' already exists on %s".formatted(existing.get().getName(), plan.table());
            if (!plan.conditional()) {
                throw new InvalidIndexException(taken + "; use CREATE OR REPLACE INDEX to rebuild it");
            }
            definition
                    .spec()
                    .differenceFrom(existing.get())
                    .or(() -> Optional.of("it is on another column")
                            .filter(other -> !existing.get()
                                    .getField_ids()
                                    .equals(List.of(column.leaf().getId()))))
                    .ifPresent(difference -> {
                        throw new InvalidIndexException(
                                taken + ", but " + difference + "; use CREATE OR REPLACE INDEX to change it");
                    });
            return new Decision.NoOp();
        }
        Decision.Build build = Decision.Build.whole(column, definition, table, "");
        return new Decision.Mutate(
                plan, table, type, existing.map(TIndexEntry::getName).orElse(plan.name()), Optional.of(build));
    }

    public static InvalidIndexException noSuchIndex(IndexPlan plan, TDescribeResult table) {
        return new InvalidIndexException("Table %s has no index '%s' (see SHOW INDEX)%s"
                .formatted(
                        plan.table(),
                        plan.name(),
                        Spelling.suggestion(plan.name(), Lists.transform(table.getIndexes(), TIndexEntry::getName))));
    }

    /** Why a kept index is not in the table; empty if it is there, or was not asked about. */
    public static Optional<TAbsence> absence(String index, TDescribeResult table) {
        return Optional.ofNullable(table.getAbsences()).map(all -> all.get(IndexName.normalise(index)));
    }

    /** Whether a kept index is gone, and not by an overwrite. Where history does not show why, somebody may have meant it. */
    public static boolean mayHaveBeenDropped(String index, TDescribeResult table) {
        return absence(index, table).filter(why -> why != TAbsence.OVERWRITTEN).isPresent();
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

    public static Optional<TIndexEntry> existing(IndexPlan plan, List<TIndexEntry> indexes) {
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
