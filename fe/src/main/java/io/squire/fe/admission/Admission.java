package io.squire.fe.admission;

import io.squire.common.Messages;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.catalog.CatalogTable;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableName;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.time.Budget;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks an index statement, in Doris's order, on a fresh snapshot. Thread-safe. */
public final class Admission {
    private static final String ANN = "ANN";

    private final CatalogTable catalogs;
    private final Metadata metadata;
    private final Config config;

    /** A plan, and whether its IF condition already holds. */
    public record Admitted(IndexPlan plan, boolean noOp) {}

    public Admission(CatalogTable catalogs, Metadata metadata, Config config) {
        this.catalogs = catalogs;
        this.metadata = metadata;
        this.config = config;
    }

    public Admitted admit(IndexCommand command, Budget budget) {
        try {
            if (command instanceof IndexCommand.Create create && create.orReplace() && create.ifNotExists()) {
                throw SqlException.generic("OR REPLACE and IF NOT EXISTS exclude each other; keep one");
            }
            if (catalogs.get(command.table().catalog()).isRest()) {
                throw new SqlException(
                        ErrorCode.INDEX_OPERATION_NOT_SUPPORTED,
                        "Catalog " + command.table().catalog()
                                + " is a REST catalog, whose indexes cannot be changed; ask its service, or use a filesystem catalog");
            }
            IndexName name = new IndexName(command.name());
            TableSnapshot table = snapshot(command.table(), budget);
            IndexPlan plan = plan(command, name, table);
            if (!config.get(FeConfig.MUTATION_ENABLED)) {
                throw new SqlException(
                        ErrorCode.MUTATION_DISABLED,
                        "Index statements are turned off; turn them on with ADMIN SET FRONTEND CONFIG (\"enable_lance_index_mutation\"=\"true\")");
            }
            return new Admitted(plan, Decider.decide(plan, table.described()) instanceof Decision.NoOp);
        } catch (InvalidIndexException e) {
            throw new SqlException(ErrorCode.INDEX_INVALID, Messages.of(e), e);
        }
    }

    private TableSnapshot snapshot(TableName name, Budget budget) {
        try {
            return metadata.withIndexes(name, budget);
        } catch (SqlException e) {
            if (e.code() == ErrorCode.UNKNOWN_DATABASE || e.code() == ErrorCode.UNKNOWN_TABLE) {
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
                    Operation.DROP,
                    name.display(),
                    ((IndexCommand.Drop) command).ifExists(),
                    null);
        }
        IndexKind kind = kind(create);
        if (create.columns().size() != 1) {
            throw new InvalidIndexException("A Lance index covers exactly one column; create one index for each");
        }
        FieldPath column =
                Decider.column(table.name(), table.fields(), create.columns().get(0));
        kind.checkColumn(column);
        IndexSpec spec = IndexSpec.parse(kind, create.properties());
        checkCap(spec, IndexProperty.NUM_PARTITIONS, FeConfig.MAX_PARTITIONS);
        checkCap(spec, IndexProperty.NUM_SUB_VECTORS, FeConfig.MAX_SUB_VECTORS);
        Operation operation = create.orReplace() ? Operation.REPLACE : Operation.CREATE;
        return new IndexPlan(
                table.name(),
                location,
                table.uri(),
                operation,
                name.display(),
                create.ifNotExists(),
                new IndexPlan.Definition(column.names(), spec));
    }

    private static IndexKind kind(IndexCommand.Create create) {
        String using = create.using().orElse("INVERTED");
        boolean vector = using.equalsIgnoreCase(ANN);
        String name = !vector
                ? using
                : create.properties().stream()
                        .filter(property -> property.getKey().strip().equalsIgnoreCase(IndexSpec.INDEX_TYPE))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(IndexKind.IVF_PQ.name());
        List<String> choices = Stream.of(IndexKind.values())
                .filter(kind -> kind.isVector() == vector)
                .map(IndexKind::name)
                .toList();
        return IndexKind.named(name)
                .filter(kind -> kind.isVector() == vector)
                .orElseThrow(() -> new InvalidIndexException(
                        vector
                                ? "index_type '%s' is not supported; use one of %s"
                                        .formatted(name, String.join(", ", choices))
                                : "Index type %s is not supported; write USING and one of %s, %s"
                                        .formatted(name, ANN, String.join(", ", choices))));
    }

    private void checkCap(IndexSpec spec, IndexProperty<Integer> property, ConfigKey<Integer> cap) {
        int limit = config.get(cap);
        spec.find(property).filter(value -> value > limit).ifPresent(value -> {
            throw new InvalidIndexException("%s is %d, above the limit of %d; lower it, or raise %s"
                    .formatted(property.key(), value, limit, cap.name()));
        });
    }
}
