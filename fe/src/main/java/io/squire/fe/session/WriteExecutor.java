package io.squire.fe.session;

import com.google.common.collect.ImmutableSet;
import io.squire.fe.catalog.DatabaseNames;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.query.BackendReads;
import io.squire.fe.query.Queries;
import io.squire.fe.query.WritePlanner;
import io.squire.fe.result.Written;
import io.squire.fe.service.TableNames;
import io.squire.fe.service.WriteSender;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Write;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.thrift.TClone;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableAddress;
import io.squire.thrift.TWrite;
import io.squire.thrift.TWriteRequest;
import io.squire.thrift.TWriteResult;
import io.squire.thrift.TWrittenTable;
import java.io.InputStream;
import java.util.Optional;
import java.util.UUID;

/** The statements that write, and those of transactions. Each write commits by itself. */
final class WriteExecutor implements Handlers.Family {
    /** After these, a write that was planned on a cached schema is planned again. */
    private static final ImmutableSet<TStatusCode> MAYBE_STALE =
            ImmutableSet.of(TStatusCode.STALE_SNAPSHOT, TStatusCode.NOT_FOUND);

    private static final int MAX_PLANS = 5;

    private final Services services;
    private final Queries queries;
    private final WriteSender sender;
    private final TableNames names;

    WriteExecutor(Services services, Queries queries, TableNames names) {
        this.services = services;
        this.queries = queries;
        this.sender = new WriteSender(services);
        this.names = names;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(Statement.Modify.class, this::modify);
        handlers.on(Statement.Transaction.class, (statement, run) -> {
            if (run.state().endTransaction() && statement.rollback()) {
                throw new SqlException(
                        ErrorCode.NOT_ROLLED_BACK,
                        "Nothing was rolled back: each write commits by itself. To undo one, use RESTORE TABLE t TO VERSION AS OF n");
            }
        });
    }

    /** The table's name is empty for a write of a database. */
    static TableName target(Statement.Modify statement, Execution run) {
        if (statement.write() instanceof Write.OfDatabase) {
            SessionState.Database database = run.state().database(statement.target());
            return new TableName(database.catalog(), database.name(), "");
        }
        return run.state().table(statement.target());
    }

    private void modify(Statement.Modify statement, Execution run) {
        if (run.state().get(Variable.TRANSACTION_READ_ONLY).isTrue()) {
            throw new SqlException(
                    ErrorCode.READ_ONLY_TRANSACTION, "The session is read-only; run SET TRANSACTION READ WRITE");
        }
        run.admit();
        TableName table = target(statement, run);
        String name = statement.write() instanceof Write.OfDatabase
                ? table.catalog() + "." + table.database()
                : table.toString();
        String id = UUID.randomUUID().toString();
        String audited = statement.write().verb() + " " + name
                + statement.branch().map(branch -> "@branch(" + branch + ")").orElse("");
        run.rows().written(services.audit().change(run.caller(), audited, id, () -> {
            try {
                Written outcome = write(statement, table, name, id, run);
                run.state().noteWrite();
                return outcome;
            } catch (SqlException e) {
                if (e.code() == ErrorCode.MUTATION_INDETERMINATE) {
                    run.state().noteWrite();
                }
                throw e;
            }
        }));
    }

    private Written write(Statement.Modify statement, TableName table, String name, String id, Execution run) {
        Write write = statement.write();
        Catalog catalog = services.state().catalogs().get(table.catalog());
        for (int plan = 1; ; plan++) {
            TWriteRequest request = new TWriteRequest()
                    .setWrite_id(id)
                    .setAddress(address(catalog, table))
                    .setName(new TWrittenTable(table.catalog(), table.database(), table.table(), catalog.location()))
                    .setBranch(statement.branch().orElse(null))
                    .setIdempotency_key(statement.idempotencyKey().orElse(null))
                    .setTime_zone(run.environment().zone().getId());
            Optional<InputStream> rows = Optional.empty();
            if (write instanceof Write.OfListing && !(write instanceof Write.CreateTable)) {
                planListing(write, request, catalog, table, run);
            } else {
                // A client's stream cannot be sent twice, so a merge is never planned on a cached schema.
                rows = new WritePlanner(queries, run, statement, request, plan > 1 || write instanceof Write.Merge)
                        .plan();
            }
            if (request.isSetQuery()) {
                BackendReads.attribute(request.getQuery(), run);
            }
            TWriteResult result = sender.send(request, rows, run.budget());
            TStatusCode code = result.getStatus().getStatus_code();
            if (rows.isEmpty() && request.isSetQuery() && MAYBE_STALE.contains(code) && plan < MAX_PLANS) {
                continue;
            }
            if (code != TStatusCode.OK && !isWaived(write, code)) {
                throw WriteSender.failure(request, result.getStatus(), name);
            }
            if (write instanceof Write.OfListing && code == TStatusCode.OK) {
                names.changed(
                        catalog.name(),
                        Optional.ofNullable(request.getExpected_uri())
                                .map(uri -> new Target(table, catalog.location(), uri)),
                        run::warn);
            }
            boolean replaces = write instanceof Write.Insert insert && insert.mode() == Write.Insert.Mode.REPLACE;
            return new Written(
                    result.getVersion(),
                    result.getInserted_rows(),
                    result.getUpdated_rows(),
                    result.getDeleted_rows(),
                    result.getInserted_rows()
                            + (replaces ? 2 : 1) * result.getUpdated_rows()
                            + result.getDeleted_rows());
        }
    }

    private void planListing(Write write, TWriteRequest request, Catalog catalog, TableName table, Execution run) {
        if (write instanceof Write.OfDatabase) {
            request.setChange(
                    write instanceof Write.CreateDatabase ? TWrite.create_database(true) : TWrite.drop_database(true));
        } else if (write instanceof Write.CloneTable clone) {
            request.setChange(TWrite.clone_table(
                    new TClone(address(catalog, run.state().table(clone.source())), clone.version())));
        } else {
            request.setExpected_uri(names.requireIdle(table, run.budget()).orElse(null))
                    .setChange(
                            write instanceof Write.RenameTable rename
                                    ? TWrite.rename_table(
                                            address(catalog, run.state().table(rename.to())))
                                    : TWrite.drop_table(true));
        }
    }

    /** Whether IF EXISTS or IF NOT EXISTS covers a refusal. */
    private static boolean isWaived(Write write, TStatusCode code) {
        return switch (code) {
            case NO_SUCH_TABLE -> write.equals(new Write.DropTable(true));
            case NO_SUCH_DATABASE -> write.equals(new Write.DropDatabase(true));
            case ALREADY_EXISTS -> write.equals(new Write.CreateDatabase(true));
            default -> false;
        };
    }

    private static TTableAddress address(Catalog catalog, TableName table) {
        if (catalog.isRest()) {
            throw new SqlException(
                    ErrorCode.INDEX_OPERATION_NOT_SUPPORTED,
                    "Catalog " + catalog.name()
                            + " is a REST catalog, whose tables Squire only reads; write through its service, or use a filesystem catalog");
        }
        if (!table.catalog().equals(catalog.name())) {
            throw SqlException.generic(
                    "Both tables must be in one catalog; copy the rows with CREATE TABLE ... AS SELECT");
        }
        return new TTableAddress(
                catalog.locate(catalog.warehouse()),
                DatabaseNames.levels(catalog, table.database())
                        .filter(levels -> !SessionState.Database.of(table).isSystem())
                        .orElseThrow(() -> SqlException.generic(
                                "Database '" + table.database() + "' cannot be written; choose another name")),
                table.table());
    }
}
