package io.squire.be.write;

import io.squire.be.error.BackendException;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.TransactionPb;
import io.squire.be.rows.Keys;
import io.squire.be.rows.RowSource;
import io.squire.thrift.TCreateTable;
import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;

/** Makes the version that creates, overwrites or restores a table. */
final class TableChanges {
    private final WriteInputs inputs;
    private final DataFiles files;

    /** @param next empty if nothing is left to do */
    record Planned(Optional<NextVersion> next, TWriteResult result) {}

    TableChanges(WriteInputs inputs, DataFiles files) {
        this.inputs = inputs;
        this.files = files;
    }

    /** For a table that exists. Empty if it is to be overwritten. */
    static Optional<TWriteResult> withoutCreating(TCreateTable create) {
        return switch (create.getMode()) {
            case CREATE -> throw Results.tableExists();
            case IF_NOT_EXISTS -> Optional.of(Results.done());
            case OVERWRITE -> Optional.empty();
        };
    }

    Planned create(Write write, Optional<TableVersion> base) throws IOException {
        TCreateTable create = write.change().getCreate_table();
        Optional<TWriteResult> known = base.flatMap(existing -> withoutCreating(create));
        if (known.isPresent()) {
            return new Planned(Optional.empty(), known.get());
        }
        Schema schema = create.isSetSchema()
                ? ColumnDeclarations.schema(create.getSchema())
                : write.upload().orElseThrow().schema();
        List<ColumnPb> entries = ColumnDeclarations.of(schema.getFields(), 0);
        ColumnDeclarations.requireNames(entries);
        TableColumns columns = new TableColumns(entries);
        NextVersion next = base.map(old -> NextVersion.after(old, old)).orElseGet(() -> NextVersion.first(columns));
        next.setColumns(columns);
        next.body().clearSchemaMetadata().putAllSchemaMetadata(ColumnDeclarations.metadata(schema.getCustomMetadata()));
        return overwrite(write, next);
    }

    Planned overwrite(Write write, NextVersion next) throws IOException {
        next.clear();
        TableColumns columns = next.columns();
        TransactionPb.Overwrite.Builder transaction = next.transaction()
                .getOverwriteBuilder()
                .addAllColumns(columns.entries())
                .putAllSchemaMetadata(next.body().getSchemaMetadataMap());
        if (write.upload().isEmpty() && !write.request().isSetQuery()) {
            return new Planned(Optional.of(next), Results.done());
        }
        WriteInputs.Given given = inputs.rows(write, columns);
        RowSource rows = columns.checked(new AssembledRows(
                given.rows(), Optional.empty(), Optional.empty(), columns.fields(), inputs.allocator()));
        if (!columns.primaryKey().isEmpty()) {
            WriteInputs.requireFewEnough(rows.rows());
            RowChanges.requireDistinct(Keys.of(rows, columns.primaryKey()), rows.rows(), columns.primaryKey());
        }
        for (DataFiles.Written file : files.write(given.content(), rows, next, DataFiles.FULL)) {
            transaction.addFragments(next.add(file, Optional::empty).toByteString());
        }
        return new Planned(Optional.of(next), Results.changed(rows.rows(), 0, 0));
    }

    Planned restore(Write write, TableVersion base) throws IOException {
        long number = write.change().getRestore_version() == 0
                ? base.number()
                : write.change().getRestore_version();
        TableVersion old = TableVersion.of(new Versions(write.line())
                .locate(number)
                .orElseThrow(() -> BackendException.invalid(
                        "The table has no version %d; its latest is %d, and older ones may have been cleaned up"
                                .formatted(number, base.number()))));
        if (old.manifest().hasStableRowIds() != base.manifest().hasStableRowIds()) {
            throw TableColumns.unwritable("only one of the two versions has stable row ids");
        }
        NextVersion next = NextVersion.after(base, old);
        next.transaction().getRestoreBuilder().setVersion(number);
        return new Planned(Optional.of(next), Results.done());
    }
}
