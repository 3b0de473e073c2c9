package io.squire.fe.index;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.squire.common.Messages;
import io.squire.common.Spelling;
import io.squire.common.config.Config;
import io.squire.common.config.TypedProperties;
import io.squire.common.index.IndexName;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Operation;
import io.squire.fe.state.Policy;
import io.squire.fe.state.Scope;
import io.squire.fe.time.Budget;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeResult;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks an index statement, in Doris's order, on a fresh snapshot. Thread-safe. */
public final class Admission {

    private final ClusterState state;
    private final Metadata metadata;
    private final Config config;

    /**
     * A plan, and whether there is nothing to do to the dataset.
     *
     * @param lost for a drop: the index is gone already, but is still kept
     */
    public record Admitted(IndexPlan plan, boolean noOp, boolean lost) {}

    public Admission(ClusterState state, Metadata metadata, Config config) {
        this.state = state;
        this.metadata = metadata;
        this.config = config;
    }

    public Admitted admit(IndexCommand command, Budget budget) {
        try {
            if (command instanceof IndexCommand.Create create && create.orReplace() && create.ifNotExists()) {
                throw SqlException.generic("OR REPLACE and IF NOT EXISTS exclude each other; keep one");
            }
            requireChangeable(state.catalogs().get(command.table().catalog()));
            IndexName name = new IndexName(command.name());
            TableSnapshot table;
            try {
                table = snapshot(command, budget);
            } catch (SqlException e) {
                IndexPlan orphan = meansNoTable(e) ? dropOfOrphan(command).orElse(null) : null;
                if (orphan == null) {
                    throw e;
                }
                requireEnabled(config);
                return new Admitted(orphan, true, true);
            }
            IndexPlan plan = plan(command, name, table);
            requireEnabled(config);
            return decide(plan, table.described());
        } catch (InvalidIndexException e) {
            throw new SqlException(ErrorCode.INDEX_INVALID, Messages.of(e), e);
        }
    }

    /** For an admitted plan that makes a kept index anew: says which of its policies that ends. */
    public Optional<String> endedPolicy(IndexPlan plan) {
        IndexPlan.Definition definition = plan.definition();
        if (definition == null || plan.operation().isUpkeep()) {
            return Optional.empty();
        }
        return state.kept()
                .find(plan.uri(), plan.name())
                .map(old -> Maps.difference(
                                old.policy().properties(), definition.policy().properties())
                        .entriesOnlyOnLeft())
                .filter(ended -> !ended.isEmpty())
                .map(ended ->
                        "The statement does not repeat %s of index '%s', which ends with it; set it again with ALTER INDEX"
                                .formatted(
                                        Joiner.on(" and ")
                                                .withKeyValueSeparator('=')
                                                .join(ended),
                                        plan.name()));
    }

    /** For a plan that has nothing to do: says which of the policies that it states the index does not have. */
    public Optional<String> ignoredPolicy(IndexPlan plan) {
        IndexPlan.Definition definition = plan.definition();
        if (definition == null || plan.operation() != Operation.CREATE) {
            return Optional.empty();
        }
        Policy held = state.kept()
                .find(plan.uri(), plan.name())
                .map(KeptIndex::policy)
                .orElse(Policy.NONE);
        String ignored =
                Sets.difference(
                                definition.policy().properties().entrySet(),
                                held.properties().entrySet())
                        .stream()
                        .map(property -> "\"%s\"=\"%s\"".formatted(property.getKey(), property.getValue()))
                        .collect(Collectors.joining(", "));
        return ignored.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "The index exists, and stays as it is; to change it, run ALTER INDEX %s ON %s SET PROPERTIES (%s)"
                                .formatted(Spelling.quoted(plan.name()), Scope.of(plan.table()), ignored));
    }

    public static boolean meansNoTable(SqlException failure) {
        return failure.code() == ErrorCode.UNKNOWN_DATABASE || failure.code() == ErrorCode.UNKNOWN_TABLE;
    }

    /** Of an index that is kept though its table is gone. With max_lag it would come back with the table. */
    private Optional<IndexPlan> dropOfOrphan(IndexCommand command) {
        return command instanceof IndexCommand.Drop drop
                ? state.kept()
                        .find(drop.table(), drop.name())
                        .filter(index ->
                                drop.ifExists() || index.policy().maxLag().isPresent())
                        .map(index -> index.plan(Operation.DROP))
                : Optional.empty();
    }

    public static void requireEnabled(Config config) {
        if (!config.get(FeConfig.MUTATION_ENABLED)) {
            throw new SqlException(
                    ErrorCode.MUTATION_DISABLED,
                    "Index statements are turned off; turn them on with ADMIN SET FRONTEND CONFIG (\"enable_lance_index_mutation\"=\"true\")");
        }
    }

    public static void requireChangeable(Catalog catalog) {
        if (catalog.isRest()) {
            throw new SqlException(
                    ErrorCode.INDEX_OPERATION_NOT_SUPPORTED,
                    "Catalog " + catalog.name()
                            + " is a REST catalog, whose indexes cannot be changed; ask its service, or use a filesystem catalog");
        }
    }

    private Admitted decide(IndexPlan plan, TDescribeResult table) {
        Optional<KeptIndex> known = state.kept().find(plan.uri(), plan.name());
        if (plan.operation() == Operation.DROP && known.isPresent()) {
            Optional<TAbsence> absence = Decider.absence(plan.name(), table);
            // With max_lag it would come back, so there is something to drop.
            if (absence.isPresent()
                    && (plan.conditional()
                            || (absence.get() != TAbsence.DROPPED
                                    && known.get().policy().maxLag().isPresent()))) {
                return new Admitted(plan, true, true);
            }
        }
        if (!(Decider.decide(plan, table, state.kept()) instanceof Decision.Mutate mutate)) {
            return new Admitted(plan, true, false);
        }
        IndexPlan.Definition definition =
                mutate.build().map(Decision.Build::definition).orElse(null);
        return new Admitted(
                new IndexPlan(
                        plan.table(),
                        plan.catalogLocation(),
                        plan.uri(),
                        plan.operation(),
                        plan.name(),
                        plan.conditional(),
                        definition),
                false,
                false);
    }

    private static Operation operation(IndexCommand command) {
        if (command instanceof IndexCommand.Create create) {
            return create.orReplace() ? Operation.REPLACE : Operation.CREATE;
        }
        return command instanceof IndexCommand.Drop ? Operation.DROP : Operation.BUILD;
    }

    private TableSnapshot snapshot(IndexCommand command, Budget budget) {
        try {
            return metadata.describe(
                    command.table(),
                    request -> Decider.ask(request, operation(command), command.name(), state.kept()),
                    budget);
        } catch (SqlException e) {
            if (meansNoTable(e)) {
                throw e;
            }
            throw new SqlException(ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + e.getMessage(), e);
        }
    }

    private IndexPlan plan(IndexCommand command, IndexName name, TableSnapshot table) {
        List<String> location = table.catalog().location();
        if (!(command instanceof IndexCommand.Create create)) {
            return new IndexPlan(
                    table.name(),
                    location,
                    table.uri(),
                    operation(command),
                    name.display(),
                    command instanceof IndexCommand.Drop drop && drop.ifExists(),
                    null);
        }
        IndexPlan.Definition definition = new Definitions(config)
                .of(
                        table.name(),
                        table.fields(),
                        create.columns(),
                        create.using(),
                        TypedProperties.byKey(create.properties(), InvalidIndexException::new));
        if (!definition.policy().equals(Policy.NONE)) {
            state.kept().requireRoom(table.uri(), name.display());
        }
        return new IndexPlan(
                table.name(),
                location,
                table.uri(),
                operation(command),
                name.display(),
                create.ifNotExists(),
                definition);
    }
}
