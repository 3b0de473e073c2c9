package io.squire.fe.upkeep;

import io.squire.common.config.Config;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.index.Decider;
import io.squire.fe.index.Decision;
import io.squire.fe.index.Definitions;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.Target;
import io.squire.thrift.TDescribeResult;
import java.util.List;
import java.util.Optional;

/**
 * What an index rule comes to on one table.
 *
 * @param missing what to build, if that is due
 */
public record RuleFinding(IndexRule rule, Status status, Optional<IndexPlan.Definition> missing) {
    public enum Status {
        /** It has an index of the name, or a like one on the column. */
        INDEXED,
        /** It is about to get the index, or is still too small for it. */
        PENDING,
        DROPPED,
        /** It has no fitting column. */
        UNFIT
    }

    /** Takes an answer with fields, health, shape and absences. */
    static RuleFinding of(IndexRule rule, Target target, TDescribeResult table, ClusterState state, Config config) {
        if (table.getHealth().stream()
                .anyMatch(index -> IndexName.normalise(index.getName()).equals(IndexName.normalise(rule.name())))) {
            return without(rule, Status.INDEXED);
        }
        if (!state.rules().asksFor(target.table(), rule.name()) || Decider.mayHaveBeenDropped(rule.name(), table)) {
            return without(rule, Status.DROPPED);
        }
        Status failure = Status.UNFIT;
        try {
            IndexPlan.Definition definition = new Definitions(config)
                    .of(
                            target.table(),
                            table.getFields(),
                            List.of(rule.column()),
                            Optional.ofNullable(rule.using()),
                            rule.properties());
            FieldPath column =
                    FieldPath.matching(table.getFields(), definition.column()).get(0);
            IndexKind kind = definition.spec().kind();
            if (hasLike(kind, column, table)) {
                return without(rule, Status.INDEXED);
            }
            failure = kind.isVector() ? Status.PENDING : Status.UNFIT;
            Decision.Build build = Decision.Build.whole(column, definition, table, "");
            return new RuleFinding(rule, Status.PENDING, Optional.of(build.definition()));
        } catch (InvalidIndexException e) {
            return without(rule, failure);
        }
    }

    /** Any vector index is like any other. */
    static boolean hasLike(IndexKind kind, FieldPath column, TDescribeResult table) {
        return table.getHealth().stream()
                .filter(index -> index.getField_id() == column.leaf().getId())
                .anyMatch(index -> kind.isVector() || kind.name().equals(index.getIndex_type()));
    }

    private static RuleFinding without(IndexRule rule, Status status) {
        return new RuleFinding(rule, status, Optional.empty());
    }
}
